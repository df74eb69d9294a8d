"""A virus scanner or a sync program holds a file, which Windows then refuses to replace."""

import sys
import threading
import time
from pathlib import Path

import pytest

from shm_desktop.campaign import Campaign, Entry, files
from shm_desktop.campaign.adding import streaming
from shm_desktop.campaign.repair import check
from shm_desktop.exchange.writing import write_new_file


@pytest.fixture
def hold(monkeypatch):
    """`hold(path, seconds)` keeps it open, with Windows' consequences on any system."""
    held, timers = {}, []

    def refusing(method):
        def refuse(*paths, **options):
            if any(path in held and not held[path].closed for path in paths):
                raise PermissionError(13, "The file is being used by another process")
            return method(*paths, **options)

        return refuse

    if sys.platform != "win32":
        for name in ("replace", "rename", "unlink", "hardlink_to"):
            monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))

    def hold(path, seconds):
        held[path] = path.open("rb")
        timers.append(threading.Timer(seconds, held[path].close))
        timers[-1].start()
        return held[path]

    yield hold
    for timer in timers:
        timer.cancel()
    for file in held.values():
        file.close()


def record_while(campaign, samples, act):
    first = campaign.manifest.entries[0]
    entry = Entry(state="BS", rate=first.rate, channels=first.channels)
    with campaign.writing(), streaming(campaign, entry) as writer:
        writer.append(samples[0])
        entry.complete, entry.stop_reason = True, ""
        return act()


def test_a_held_manifest_is_waited_for(campaign, samples, hold):
    record_while(campaign, samples, lambda: hold(campaign.folder / "campaign.json", 1))
    assert check(campaign.folder).lines() == ["4 of 4 recordings are sound."]


def test_a_recording_is_complete_however_long_the_manifest_is_held(
    campaign, samples, hold, monkeypatch
):
    monkeypatch.setattr(files, "HELD_SECONDS", 0.1)
    held = record_while(campaign, samples, lambda: hold(campaign.folder / "campaign.json", 99))
    for seen in (campaign, Campaign.open(campaign.folder)):
        entry = seen.manifest.entry("r0004")
        assert (entry.complete, entry.seconds, entry.stop_reason) == (True, 12, "")
    held.close()
    assert check(campaign.folder).repairs == ["r0004 (BS) got its ending from its file."]


def test_an_export_waits_for_the_scanner(tmp_path, hold):
    def write(file):
        file.write(b"whole")
        hold(Path(file.name), 0.5)

    began = time.monotonic()
    path = write_new_file(tmp_path, "a", "csv", write)
    assert time.monotonic() - began > 0.4
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"whole")
