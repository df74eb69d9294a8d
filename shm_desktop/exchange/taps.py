"""Finding the taps in a file that another program recorded."""

from dataclasses import replace

import numpy as np

from acquisition.sensor import UNITS
from acquisition.taps import JudgedTap, TapFinder
from acquisition.taps.judging import DOUBLE, OVERLOADED, TAKEN_BACK, WEAK
from acquisition.taps.trigger import ORDER
from shm_desktop.campaign.taps import stored_taps, tap_count
from shm_desktop.errors import UserError
from shm_desktop.exchange.conforming import Conformed

LONGEST_CUT_SECONDS = 0.5
"""Steady vibration is recorded for longer than this."""


def read_as_taps(file: Conformed) -> None:
    """Give the file's entry its taps.

    A file with no impact at all is refused. One whose taps are all bad is marked as excluded.
    """
    entry = file.entry
    if not (entry.kind == "taps" and entry.taps):  # An export brings its own.
        names = entry.channel_names
        force = names.index(entry.input_channel) if entry.input_channel else None
        finder = TapFinder(entry.rate, force)
        finder.feed(np.nan_to_num(file.samples, nan=0.0, posinf=0.0, neginf=0.0), last=True)
        taps = finder.taps or _one_cut_tap(file)
        if not taps:
            raise UserError(
                f"{entry.source} holds no hammer tap: nothing in it rises suddenly and then rings "
                "down. Check that it is the right file; steady vibration is imported without "
                "--taps, into a campaign of its own."
            )
        if force is None and all(tap.rejected for tap in taps):
            taps = _free_decays(finder, file.notices)
        for channel in entry.channels if force is None else ():
            if channel.unit in UNITS["force"]:
                file.notices.append(
                    f"{channel.name} is in {channel.unit}, and is used as a response. If it is "
                    "the hammer's force, import into a new campaign with it as the input (--input)."
                )
        entry.kind, entry.taps = "taps", stored_taps(taps, entry.rate)
    if all(tap.rejected for tap in entry.taps):
        entry.excluded = True
        file.notices.append(f"It has no good tap, and is left out: {tap_count(entry)}.")
    elif any(tap.rejected and tap.rejected != TAKEN_BACK for tap in entry.taps):
        file.notices.append(f"{tap_count(entry)}.")


def _one_cut_tap(file: Conformed) -> list[JudgedTap]:
    """A clip that was cut from within one ring-down has no quiet to rise from or to fall to."""
    samples = file.samples
    if len(samples) > LONGEST_CUT_SECONDS * file.entry.rate or len(samples) < 4 * ORDER:
        return []
    first, second = (half.var(axis=0) for half in np.array_split(samples, 2))
    if not (first > second).all():
        return []
    file.notices.append("It is short, and dies away, so all of it is used as one tap.")
    return [JudgedTap(0, len(samples))]


def _free_decays(finder: TapFinder, notices: list[str]) -> list[JudgedTap]:
    """A file cannot be tapped again, and after its clipping or its second blow a tap rings true."""
    impacts = {impact.start: impact for impact in finder.impacts}
    # One kind only, so that a room's noises are not kept along with the taps.
    fault = max(finder.taps, key=lambda tap: impacts[tap.start].strength).rejected
    remedies = {
        OVERLOADED: "Every tap is clipped, so each is used from where its clipping ends.",
        DOUBLE: "Every tap is a double, so each is used from its last blow.",
        WEAK: "Every tap is faint beside the noise, or is cut off while it still rings.",
    }
    if fault not in remedies:
        return finder.taps
    taps = []
    for tap in finder.taps:
        impact = impacts[tap.start]
        start = max(tap.start, impact.clipped, impact.double)
        usable = tap.rejected == fault and start < (tap.start + tap.stop) / 2
        taps.append(replace(tap, start=start, rejected="") if usable else tap)
    if not all(tap.rejected for tap in taps):
        notices.append(remedies[fault])
    return taps
