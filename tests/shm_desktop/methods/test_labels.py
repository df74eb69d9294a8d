"""A wrong label is named in every result."""

import pytest

from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.tdms_reader import StoredSamples
from shm_desktop.methods.catalogue import METHODS
from shm_desktop.methods.labels import checked_selection


def doubted(notices):
    return sorted(each[:5] for each in notices if "looks like LS5" in each)


def test_every_analysis_names_a_doubtful_label(demo):
    assert not checked_selection(demo).notices
    edit_recordings(demo, ["r0019", "r0020"], state="BS")
    for method in (each for each in METHODS if each.tab):
        assert doubted(method.current(demo).notices) == ["r0019", "r0020"], method.kind
    edit_recordings(demo, ["r0019"], excluded=True)
    assert doubted(checked_selection(demo).notices) == ["r0020"]


def test_the_doubts_are_kept_until_a_label_changes(demo, monkeypatch):
    edit_recordings(demo, ["r0019"], state="BS")
    first = checked_selection(demo).notices
    monkeypatch.delattr(StoredSamples, "__getitem__")
    monkeypatch.delattr("analysis.verdict.doubtful_labels")
    assert checked_selection(demo).notices == first
    edit_recordings(demo, ["r0019"], state="LS5")
    with pytest.raises(ImportError):
        checked_selection(demo)
