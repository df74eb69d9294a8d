"""Adding and rejecting modes. A choice is kept in the campaign, and holds in every state."""

from analysis.modal import RecordingModes
from analysis.modal.states import CHOICE_REACH, nearest_pole
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.manifest import ChosenMode
from shm_desktop.errors import UserError
from shm_desktop.methods.modes.identified import CampaignModes, chosen_in


def add_mode(
    campaign: Campaign, found: CampaignModes, frequency: float, recording_id: str | None = None
) -> None:
    """Count the recording's stable pole at that frequency as a mode, or take back its rejection."""
    shown = found.recording(recording_id)
    pole = nearest_pole(shown.poles, frequency) if frequency > 0 else None
    if pole is None:
        poles = ", ".join(f"{hertz:.5g} Hz" for hertz in shown.poles.frequency) or "none"
        raise UserError(
            f"{shown.recording.name} has no stable pole within {100 * CHOICE_REACH:g} % of "
            f"{frequency:g} Hz. Its stable poles are: {poles}. Choose one of those, or try another "
            "recording or a higher model order."
        )
    number = shown.pole_numbers[pole]
    with campaign.edit() as manifest:
        if number < 0:
            manifest.chosen_modes = [
                chosen
                for chosen in manifest.chosen_modes
                if chosen.accepted or _number_of(found, chosen) != number
            ]
        elif number == 0:
            manifest.chosen_modes.append(_chosen(found, shown, pole, accepted=True))


def reject_mode(campaign: Campaign, found: CampaignModes, number: int) -> None:
    """The other modes keep their numbers."""
    for shown in found.recordings.values():
        numbers = shown.pole_numbers.tolist()
        if number > 0 and -number in numbers:
            return
        if number > 0 and number in numbers:
            chosen = _chosen(found, shown, numbers.index(number), accepted=False)
            with campaign.edit() as manifest:
                manifest.chosen_modes.append(chosen)
            return
    known = ", ".join(map(str, found.numbers)) or "none"
    raise UserError(f"There is no mode {number}. The modes are: {known}.")


def forget_choices(campaign: Campaign) -> None:
    with campaign.edit() as manifest:
        manifest.chosen_modes = []


def _chosen(
    found: CampaignModes, shown: RecordingModes, pole: int, *, accepted: bool
) -> ChosenMode:
    frequency = float(shown.poles.frequency[pole])
    return ChosenMode(recording=found.entry(shown).id, frequency=frequency, accepted=accepted)


def _number_of(found: CampaignModes, chosen: ChosenMode) -> int:
    recording = chosen_in(found.selection, chosen)
    for shown in found.recordings.values():
        pole = nearest_pole(shown.poles, chosen.frequency)
        if shown.recording is recording and pole is not None:
            return int(shown.pole_numbers[pole])
    return 0
