"""Other programs' files become a campaign's recordings: all of them, or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from acquisition.rig import Channel
from analysis.progress import Progress, portion, silent
from analysis.recording import BATCH_VALUES, RATE_TOLERANCE
from shm_desktop.campaign import Campaign, Entry, Manifest
from shm_desktop.campaign.adding import add_whole
from shm_desktop.campaign.comparable import difference, in_use
from shm_desktop.campaign.duplicates import KnownSamples
from shm_desktop.campaign.files import storable
from shm_desktop.campaign.folder import MANIFEST, MANIFEST_COPY, RECORDINGS
from shm_desktop.campaign.layout import Layout
from shm_desktop.campaign.manifest import Tap
from shm_desktop.campaign.taps import holds_taps
from shm_desktop.errors import UserError
from shm_desktop.exchange.checks import check_signals
from shm_desktop.exchange.conforming import (
    Conformed,
    Source,
    campaign_channels,
    channel_mismatch,
    conform,
    paths_of,
    source_name,
)
from shm_desktop.exchange.formats import TimeRecord
from shm_desktop.exchange.formats.contents import find_name
from shm_desktop.exchange.formats.rates import RATE_CORRECTION
from shm_desktop.exchange.series import read_in_series, remember
from shm_desktop.exchange.taps import read_as_taps


@dataclass(frozen=True)
class ImportRequest:
    path: Source
    state: str
    """In a file of several states, each one's label follows this, which may then be empty."""
    severity: float | None = None
    rate: float | None = None
    """In Hz: short for the `layout`'s rate."""
    input_channel: str | None = None
    layout: Layout = field(default_factory=Layout)
    joint: str = ""
    temperature: float | None = None
    """In °C. This and the labels below overrule those that the file states."""
    mounting: str = ""
    specimen: str = ""
    preload: float | None = None
    torque: float | None = None
    taps: bool = False
    """The file holds hammer taps. In a campaign of taps, every file is taken to."""

    @property
    def name(self) -> str:
        return source_name(self.path)


@dataclass(frozen=True)
class Imported:
    campaign: Campaign
    entries: list[Entry]
    """In the order of the requests."""
    notices: list[str]


def import_files(
    target: Campaign | Path | str, requests: Sequence[ImportRequest], progress: Progress = silent
) -> Imported:
    """The recordings in each request's file. A folder that is no campaign yet becomes one."""
    if not requests:
        raise UserError("Choose at least one file to import.")
    notices: dict[str, dict[str, None]] = {}
    layouts: dict[str, Layout] = {}

    def recordings(draft: Manifest) -> Iterator[tuple[Entry, Iterator[NDArray[Any]]]]:
        known = KnownSamples()
        for entry in draft.recordings:
            known.add_stored(campaign, entry)
        layouts.update(draft.layouts)
        for number, request in enumerate(requests):
            share = portion(progress, number / len(requests), (number + 1) / len(requests))
            storing = partial(_named, portion(share, 0.7, 1), request)
            for file in _admit_all(request, draft, known, portion(share, 0, 0.7)):
                for notice in file.notices:
                    notices.setdefault(notice, {})[request.name] = None
                yield file.entry, _blocks(file.samples, storing)
            del file  # Or two files would be in memory at once.
            remember(layouts, paths_of(request.path)[0], request.layout)

    with _opened_or_created(target) as campaign:
        entries = add_whole(campaign, recordings)
    if layouts != campaign.manifest.layouts:
        with suppress(OSError), campaign.edit() as manifest:  # The recordings are in, regardless.
            manifest.layouts = layouts
    told = [f"{_some(list(names))}: {notice}" for notice, names in notices.items()]
    return Imported(campaign, entries, told)


def _admit_all(
    request: ImportRequest, draft: Manifest, known: KnownSamples, progress: Progress
) -> Iterator[Conformed]:
    """The draft must hold each of them before the next is taken."""
    layout = request.layout if request.rate is None else request.layout.changed(rate=request.rate)
    wanted = [channel.name for channel in campaign_channels(draft)]
    read = partial(read_in_series, paths_of(request.path), layout, draft.layouts, wanted, False)
    records = read(partial(_named, progress, request))
    if request.severity is not None and len({record.state for record in records}) > 1:
        raise UserError(
            f"{request.name} holds several states, which cannot share one severity. Import it "
            "without, and then give each state its own."
        )

    def again(number: int, expected: Sequence[Channel]) -> NDArray[Any]:
        return _conformed(read(silent)[number], request.name, request, expected).samples

    for number, record in enumerate(records):
        name = request.name + f" (part {number + 1})" * (len(records) > 1)
        expected = campaign_channels(draft)
        file = _conformed(record, name, request, expected)
        _admit(file, request, draft, known)
        label = f"{name if len(records) > 1 else request.path}, earlier in this import"
        known.add(label, file.samples.shape, partial(again, number, expected), file.samples)
        _label(file.entry, request, record.state, draft)
        file.entry.samples = 0  # The writer counts them.
        yield file


def _admit(file: Conformed, request: ImportRequest, draft: Manifest, known: KnownSamples) -> None:
    entry, samples = file.entry, file.samples
    if request.taps or entry.kind == "taps" or holds_taps(draft):
        read_as_taps(file)
    rate = next((other.rate for other in in_use(draft.recordings)), entry.rate)
    if unlike := difference(draft.recordings, entry, entry.source):
        remedy = "Check the rate (--rate), or import it into another campaign."
        if abs(entry.rate / rate - 1) <= RATE_TOLERANCE:
            remedy = "Import it into another campaign."
        elif abs(entry.rate / rate - 1) < RATE_CORRECTION:
            remedy = _one_rate_for_all(rate, entry.rate)
        raise UserError(f"The recordings in {draft.name} {unlike}. {remedy}")
    # Each tap keeps its rows.
    stretch, entry.rate = entry.rate / rate, rate
    entry.taps = tuple(
        Tap(start=tap.start * stretch, stop=tap.stop * stretch, rejected=tap.rejected)
        for tap in entry.taps
    )
    for name, values in zip(entry.channel_names, samples.T, strict=True):
        if (values[:64] == values[0]).all() and values.min() == values.max():
            raise UserError(
                f"{entry.source} is constant in channel {name}. Check that sensor, or import only "
                "the other channels (--channels)."
            )
    if twin := known.twin_of(samples):
        raise UserError(
            f"{entry.source} has the same samples as {twin}. A duplicate would spoil validation: "
            "leave it out."
        )
    entry.findings = check_signals(samples, entry.channels, rate, tapped=entry.kind == "taps")
    entry.checked_on_import = True
    file.notices += [found.message for found in entry.findings]


def _one_rate_for_all(campaign_rate: float, rate: float) -> str:
    nominal = float(f"{(campaign_rate + rate) / 2:.2g}")
    near = max(abs(nominal / each - 1) for each in (campaign_rate, rate)) < RATE_CORRECTION
    remedy = f"If it is one logger whose clock wanders, --rate {campaign_rate:.10g} would do"
    if near and nominal != campaign_rate:
        return f"{remedy}, or --rate {nominal:g} for the whole series in a new campaign."
    return f"{remedy}."


def _label(entry: Entry, request: ImportRequest, own_state: str, draft: Manifest) -> None:
    if not (name := f"{request.state.strip()} {own_state}".strip()):
        raise UserError(f"{request.name} needs a state. Name the one it shows (--state).")
    state = draft.use_state(name, request.severity)
    if joint := request.joint.strip():
        if state.joint and state.joint.casefold() != joint.casefold():
            raise UserError(
                f"{state.name} loosens the joint {state.joint}, not {joint}. Use another state "
                "name, or change the state's joint first."
            )
        state.joint = state.joint or joint
    entry.state = state.name
    for name in ("temperature", "preload", "torque"):
        if (value := getattr(request, name)) is not None:
            setattr(entry, name, value)
    entry.mounting = request.mounting.strip() or entry.mounting
    entry.specimen = request.specimen.strip() or entry.specimen


def _conformed(
    record: TimeRecord, name: str, request: ImportRequest, expected: Sequence[Channel]
) -> Conformed:
    file = conform(record, name, expected, by_position=request.layout.by_position)
    if expected and len(record.channels) != len(expected):
        file.mismatch = channel_mismatch(name, record.channels, expected)
    if file.mismatch:
        raise UserError(
            f"{file.mismatch} Choose the matching channels (--channels), match them by their "
            "order (--by-position), or import it into another campaign."
        )
    if request.input_channel:
        names = file.entry.channel_names
        position = find_name(request.input_channel, names)
        if position is None and (not record.named or request.layout.by_position):
            position = find_name(request.input_channel, record.channels)
        if position is None:
            raise UserError(
                f"{name} has no channel {request.input_channel} to be the input; it has "
                f"{', '.join(names)}."
            )
        _mark_input(file.entry, names[position], settled=bool(expected))
    if all(channel.role == "input" for channel in file.entry.channels):
        raise UserError(f"{name} would have only an input channel; a response is needed.")
    return file


def _mark_input(entry: Entry, name: str, settled: bool) -> None:
    if settled and name != entry.input_channel:
        raise UserError(
            f"{entry.source} cannot have {name} as its input, since the campaign's recordings "
            f"have {entry.input_channel or 'none'}. Leave out the input (--input)."
        )
    entry.channels = tuple(
        channel.changed(role="input" if channel.name == name else "response")
        for channel in entry.channels
    )


def _blocks(samples: NDArray[Any], progress: Progress) -> Iterator[NDArray[Any]]:
    step = BATCH_VALUES // samples.shape[1]
    for start in range(0, len(samples), step):
        progress(start / len(samples), "Storing")
        yield samples[start : start + step]


def _named(progress: Progress, request: ImportRequest, fraction: float, step: str) -> None:
    progress(fraction, f"{step} {request.name}")


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


@contextmanager
def _opened_or_created(target: Campaign | Path | str) -> Iterator[Campaign]:
    """A campaign that is created here is removed again if the block fails."""
    if isinstance(target, Campaign):
        yield target
        return
    folder = Path(target)
    if folder.is_file() and folder.name != MANIFEST:
        raise UserError(f"{folder} is a file. Name the campaign's folder first, then the files.")
    if folder.is_file() or Campaign.exists(folder):
        yield Campaign.open(folder)
        return
    folders = [folder / RECORDINGS, folder, *folder.parents]
    new_folders = list(takewhile(lambda path: not path.exists(), folders))
    campaign = Campaign.create(folder, Manifest(name=storable(folder.resolve().name)))
    try:
        yield campaign
    except BaseException:
        with suppress(OSError, UserError):
            with campaign.writing():  # Another program may have taken it up meanwhile.
                if Campaign.open(folder).manifest.entries:
                    raise UserError("It is in use.") from None
                for name in (MANIFEST, MANIFEST_COPY):
                    (folder / name).unlink(missing_ok=True)
            for name in ("edit.lock", "write.lock"):
                (folder / name).unlink(missing_ok=True)
            for path in filter(Path.exists, new_folders):
                path.rmdir()
        raise
