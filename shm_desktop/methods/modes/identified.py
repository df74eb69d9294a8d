"""A campaign's modes, with the choices that its users have made."""

from dataclasses import dataclass

from analysis.lengths import of_usual_length
from analysis.modal import ModalSettings, ModeChoice, RecordingModes, StateModes, modes_by_state
from analysis.modal.measurement import window_length
from analysis.progress import Progress, silent
from analysis.recording import Recording, require_comparable
from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.manifest import ChosenMode
from shm_desktop.campaign.selection import Selection
from shm_desktop.errors import UserError
from shm_desktop.methods.labels import checked_selection
from shm_desktop.methods.lengths import without_short


@dataclass(frozen=True, eq=False)
class CampaignModes:
    selection: Selection
    settings: ModalSettings
    states: dict[str, StateModes]

    @property
    def baseline(self) -> StateModes:
        return next(iter(self.states.values()))

    @property
    def numbers(self) -> list[int]:
        return sorted({number for state in self.states.values() for number in state.numbers})

    @property
    def recordings(self) -> dict[str, RecordingModes]:
        """By id, state by state."""
        found = (each for state in self.states.values() for each in state.recordings)
        return {self.entry(each).id: each for each in found}

    def entry(self, found: RecordingModes) -> Entry:
        return self.selection.entries[self.selection.recordings.index(found.recording)]

    def recording(self, recording_id: str | None) -> RecordingModes:
        """By default, the baseline's first."""
        if recording_id is None:
            return self.baseline.recordings[0]
        entry = self.selection.manifest.entry(recording_id)
        if found := self.recordings.get(entry.id):
            return found
        raise UserError(f"{entry.label} is not among the recordings that are analysed.")


def campaign_modes(
    campaign: Campaign, settings: ModalSettings | None = None, progress: Progress = silent
) -> CampaignModes:
    settings, selection = settings or ModalSettings(), checked_selection(campaign, progress)
    require_comparable(selection.recordings)
    window = min(map(window_length, of_usual_length(selection.recordings)))
    selection = without_short(selection, window)
    choices = [
        ModeChoice(recording, chosen.frequency, chosen.accepted)
        for chosen in selection.manifest.chosen_modes
        if (recording := chosen_in(selection, chosen))
    ]
    states = modes_by_state(
        selection.recordings,
        settings,
        baseline=selection.manifest.baseline,
        choices=choices,
        progress=progress,
    )
    return CampaignModes(selection, settings, states)


def chosen_in(selection: Selection, chosen: ChosenMode) -> Recording | None:
    """The recording that the choice was made on or, once that is left out, another of its state."""
    state = next((e.state for e in selection.manifest.entries if e.id == chosen.recording), None)
    pairs = [*zip(selection.entries, selection.recordings, strict=True)]
    own = [recording for entry, recording in pairs if entry.id == chosen.recording]
    return next(
        iter(own or [recording for entry, recording in pairs if entry.state == state]), None
    )
