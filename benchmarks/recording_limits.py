"""Memory in an hour's recording, 32 channels at 51.2 kHz in real time, and the closed loop's error.

python -m benchmarks.recording_limits
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from acquisition.backends.simulator import Conditions
from acquisition.rig import Channel, Rig
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.recording.record import campaign_rig, prepare_run, record

CONTROL_RUNS = 40


def recording(rig: Rig | None, seconds: float, *, fast: bool) -> str:
    process, megabytes = psutil.Process(), []
    with tempfile.TemporaryDirectory() as folder:
        campaign = new_campaign(Path(folder) / "campaign", rig=rig)
        run = prepare_run(campaign_rig(campaign.manifest), seconds, fast=fast)
        cpu, began = time.process_time(), time.monotonic()
        entry = record(
            campaign,
            run,
            "BS",
            on_block=lambda _: megabytes.append(process.memory_info().rss / 1e6),
        )
        load = (time.process_time() - cpu) / (time.monotonic() - began)
        lost = round(seconds * entry.rate) - campaign.samples(entry).shape[0]
    return (
        f"{len(entry.channels)} channels, {entry.rate:g} Hz, {seconds:g} s: {lost} samples lost; "
        f"{megabytes[len(megabytes) // 10]:.0f} MB a tenth of the way in, and at most "
        f"{max(megabytes):.0f} MB; {load:.0%} of a core; reader's lag at most "
        f"{1000 * run.worst_lag_seconds:.0f} ms"
    )


def closed_loop(seconds: float) -> str:
    """The worst third-octave band on the table, by SciPy's Welch estimate."""
    from scipy.signal import welch

    table = Channel(name="Table", physical="ai6")
    rig = Rig(channels=[table], drive={"control_channel": "Table", "target_rms": 0.2})
    worst = []
    for seed in range(CONTROL_RUNS):
        day, blocks = Conditions().on_another_day(np.random.default_rng(seed), 1), []
        prepare_run(rig, seconds, conditions=day, fast=True, seed=seed).execute(blocks.append)
        hertz, density = welch(np.concatenate(blocks)[:, 0], rig.rate, nperseg=round(rig.rate))
        driven = (hertz >= 20) & (hertz <= 2000)
        bands = np.round(10 * np.log10(hertz[driven]))
        means = np.array([density[driven][bands == band].mean() for band in np.unique(bands)])
        worst.append(np.abs(10 * np.log10(means / (0.2**2 / 1980))).max())
    within = sum(error <= 1.5 for error in worst)
    return (
        f"Closed loop, {seconds:g} s: worst band {np.median(worst):.2f} dB in the median run, and "
        f"{max(worst):.2f} dB at most; {within} of {len(worst)} within 1.5 dB"
    )


def main() -> None:
    print(recording(None, 3600, fast=True), flush=True)
    channels = [Channel(name=f"ch{n + 1}", physical=f"ai{n}") for n in range(32)]
    print(recording(Rig(rate=51200, channels=channels), 20, fast=False), flush=True)
    for seconds in (10, 120):
        print(closed_loop(seconds), flush=True)


if __name__ == "__main__":
    main()
