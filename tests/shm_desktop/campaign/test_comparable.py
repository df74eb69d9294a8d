import numpy as np
import pytest

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings, set_details
from shm_desktop.campaign.layout import Layout
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.errors import UserError
from shm_desktop.exchange.importing import ImportRequest, import_files
from shm_desktop.inspection import reference as references
from shm_desktop.inspection.assess import assess_files
from shm_desktop.inspection.field import open_for_assessment
from shm_desktop.report.export import export_campaign
from shm_desktop.user_folders import user_folder


@pytest.fixture
def noise(tmp_path):
    """Writes a new file each time; with no header, an array of that many channels."""
    rng = np.random.default_rng(0)

    def write(header="", channels=2):
        path = tmp_path / f"{rng.integers(1e9)}.{'csv' if header else 'npy'}"
        values = rng.standard_normal((2000, channels))
        if header:
            np.savetxt(path, values, delimiter=",", header=header, comments="")
        else:
            np.save(path, values)
        return path

    return write


def imported(target, state, *paths, **options):
    return import_files(
        target, [ImportRequest(p, state, rate=100, **options) for p in paths]
    ).campaign


def test_a_measurement_in_other_units_cannot_join_a_state(tmp_path, noise):
    campaign = imported(tmp_path / "c", "BS", noise("a [g],b [g]"))
    (result,) = assess_files(campaign, [noise("a [V],b [V]")], layout=Layout(rate=100))
    with pytest.raises(UserError, match="other units"):
        edit_recordings(campaign, [result.recording], state="BS")


def test_a_recording_does_not_come_back_among_unlike_ones(tmp_path, noise):
    campaign = imported(tmp_path / "c", "BS", noise("a [g],b [g]"))
    edit_recordings(campaign, ["r0001"], deleted=True)
    imported(campaign, "BS", noise("a [m/s^2],b [m/s^2]"))
    with pytest.raises(UserError, match="other units"):
        edit_recordings(campaign, ["r0001"], deleted=False)


@pytest.mark.parametrize("input_channel", [None, "ch1"])
def test_a_further_unnamed_column_is_another_channel_set(tmp_path, noise, input_channel):
    paths = [noise() for _ in range(4)]
    campaign = imported(tmp_path / "c", "BS", *paths, input_channel=input_channel)
    (result,) = assess_files(campaign, [noise(channels=3)], layout=Layout(rate=100))
    assert result.verdict == "invalid"
    assert "ch1, ch2, ch3, but" in result.reasons[0]


@pytest.mark.parametrize(
    ("preset", "states", "baseline"),
    [
        ("looseness", ["ok", "loose"], "ok"),
        ("damage", ["tight", "damaged"], "tight"),
        ("looseness", ["LS1", "other"], "BS"),
        ("damage", ["damaged"], "undamaged"),
        ("looseness", ["loose", "BS"], "BS"),
        (None, ["loose", "healthy"], "healthy"),
    ],
)
def test_the_baseline_of_imports_into_a_new_campaign(tmp_path, noise, preset, states, baseline):
    campaign = new_campaign(tmp_path / "c", preset)
    for state in states:
        imported(campaign, state, noise())
    assert campaign.manifest.baseline == baseline
    its_own = [entry.id for entry in campaign.manifest.entries if entry.state == baseline]
    edit_recordings(campaign, its_own, deleted=True)
    assert campaign.manifest.baseline == baseline


def test_a_field_campaign_follows_a_new_reference(tmp_path, noise):
    lab = imported(new_campaign(tmp_path / "lab"), "BS", *(noise() for _ in range(4)))
    references.export_reference(lab, path := tmp_path / "stick" / "site.shmref")
    field = open_for_assessment(path)
    (result,) = assess_files(field, [noise()], layout=Layout(rate=100))
    assert not references.verdict_is_out_of_date(field, result)
    assert len(export_campaign(field, tmp_path / "out", ["tdms"]).files) == 1
    with pytest.raises(UserError, match="reference file"):
        imported(field, "BS", noise())
    with pytest.raises(UserError, match="reference file"):
        edit_recordings(field, ["r0001"], state="BS")

    set_details(field, operator="On site")
    set_details(imported(lab, "BS", noise()), rig=lab.manifest.rig.changed(rate=8192))
    references.export_reference(lab, path)
    field = open_for_assessment(field.folder)
    assert (field.manifest.rig.rate, field.manifest.operator) == (8192, "On site")
    assert len(field.manifest.entries) == 1
    assert references.verdict_is_out_of_date(field, result)


def test_a_reference_where_nothing_can_be_written_keeps_its_verdicts_at_home(tmp_path, noise):
    lab = imported(tmp_path / "lab", "BS", *(noise() for _ in range(4)))
    references.export_reference(lab, path := tmp_path / "site.shmref")
    (tmp_path / "site assessments").touch()
    (result,) = assess_files(open_for_assessment(path), [noise()], layout=Layout(rate=100))
    assert len(result.details.recordings) == 4
    assert Campaign.open(user_folder() / "site assessments").manifest.entries
