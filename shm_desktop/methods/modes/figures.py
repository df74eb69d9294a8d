"""The modes as tables, and as the JSON document."""

from typing import Any

import numpy as np

from analysis.modal import Modes, RecordingModes, StateModes, mac
from analysis.modal.measurement import route_of
from analysis.recording import Floats
from shm_desktop.methods.modes.identified import CampaignModes
from shm_desktop.results import Table
from shm_desktop.results.result import Cell

COVERAGE = 2.0
"""Standard errors on each side of a 95 % interval."""
FIGURES = ["Frequency (Hz)", "± (Hz)", "Damping (%)", "± (%)"]


def by_number(found: CampaignModes, field: str) -> Floats:
    """(modes, states) of one field of `Modes`, with NaN where a state lacks the mode."""
    numbers = found.numbers
    values = np.full((len(numbers), len(found.states)), np.nan)
    for column, state in enumerate(found.states.values()):
        values[np.searchsorted(numbers, state.numbers), column] = getattr(state.modes, field)
    return values


def frequency_changes(found: CampaignModes) -> tuple[Floats, Floats]:
    """(modes, states) of the change from the baseline, and of its standard error, both in %."""
    frequency = by_number(found, "frequency")
    errors = 100 * by_number(found, "frequency_error") / frequency
    errors = np.hypot(errors, errors[:, :1])
    errors[:, 0] = 0
    return 100 * (frequency / frequency[:, :1] - 1), errors


def tables(found: CampaignModes) -> list[Table]:
    changes, numbers = frequency_changes(found)[0], found.numbers
    by_state: list[list[Cell]] = [
        [
            name,
            number,
            *_figures(state.modes, row),
            _number(changes[numbers.index(number), column]) if column else None,
            _likeness(found.baseline, state, number) if column else None,
            f"{_found_in(state, number)} of {len(state.recordings)}",
        ]
        for column, (name, state) in enumerate(found.states.items())
        for row, number in enumerate(state.numbers)
    ]
    by_recording: list[list[Cell]] = [
        [recording_id, each.recording.state, number, *_figures(modes, row)]
        for recording_id, each in found.recordings.items()
        for modes in [each.modes]
        for row, number in enumerate(each.numbers)
    ]
    shapes: list[list[Cell]] = [
        [name, number, sensor, abs(value), round(float(np.angle(value, deg=True)), 1), error]
        for name, state in found.states.items()
        for number, shape, error in zip(
            state.numbers,
            state.modes.shapes.tolist(),
            [float(f"{COVERAGE * error:.2g}") for error in state.modes.shape_error],
            strict=True,
        )
        for sensor, value in zip(found.selection.recordings[0].responses, shape, strict=True)
    ]
    return [
        Table(
            key="modes",
            title="Each state's modes; ± is the 95 % interval",
            columns=["State", "Mode", *FIGURES, "Shift (%)", "MAC with baseline", "Recordings"],
            rows=by_state,
        ),
        Table(
            key="recordings",
            title="Each recording's modes",
            columns=["Recording", "State", "Mode", *FIGURES],
            rows=by_recording,
        ),
        Table(
            key="shapes",
            title="Mode shapes, each of length 1",
            columns=["State", "Mode", "Sensor", "Amplitude", "Phase (°)", "± (whole shape)"],
            rows=shapes,
        ),
    ]


def poles_table(shown: RecordingModes) -> Table:
    return Table(
        key="poles",
        title=f"Stable poles of {shown.recording.name}",
        columns=["Counted as", *FIGURES],
        rows=[
            [_standing(number), *_figures(shown.poles, row)]
            for row, number in enumerate(shown.pole_numbers)
        ],
    )


def poles_document(shown: RecordingModes) -> list[dict[str, Any]]:
    numbers = shown.pole_numbers.tolist()
    return [
        pole | {"mode": abs(number) or None, "rejected": number < 0}
        for number, pole in zip(numbers, _listed(numbers, shown.poles), strict=True)
    ]


def document(found: CampaignModes) -> dict[str, Any]:
    states = [
        {
            "state": name,
            "severity": state.recordings[0].recording.severity,
            "modes": _listed(state.numbers, state.modes),
            "recordings": [
                {
                    "id": found.entry(each).id,
                    "from": route_of(each.recording, found.settings),
                    "modes": _listed(each.numbers, each.modes),
                }
                for each in state.recordings
            ],
        }
        for name, state in found.states.items()
    ]
    return {"states": states, "sensors": list(found.selection.recordings[0].responses)}


def _listed(numbers: list[int], modes: Modes) -> list[dict[str, Any]]:
    arrays = {name: array.tolist() for name, array in modes.arrays().items() if name != "shapes"}
    return [
        {"mode": number}
        | {name: values[row] for name, values in arrays.items()}
        | {"shape": modes.shapes[row].real.tolist()}
        | {"shape_imaginary": modes.shapes[row].imag.tolist()}
        for row, number in enumerate(numbers)
    ]


def _figures(modes: Modes, row: int) -> list[Cell]:
    return [
        float(modes.frequency[row]),
        float(f"{COVERAGE * modes.frequency_error[row]:.2g}"),
        float(100 * modes.damping[row]),
        float(f"{100 * COVERAGE * modes.damping_error[row]:.2g}"),
    ]


def _standing(number: int) -> str:
    if number < 0:
        return f"Mode {-number}, rejected"
    return f"Mode {number}" if number else "Not a mode"


def _found_in(state: StateModes, number: int) -> int:
    return sum(number in each.pole_numbers for each in state.recordings)


def _likeness(baseline: StateModes, state: StateModes, number: int) -> float | None:
    """One sensor has no shape to compare."""
    if number not in baseline.numbers or state.modes.shapes.shape[1] < 2:
        return None
    first, second = (s.modes.shapes[[s.numbers.index(number)]] for s in (baseline, state))
    return round(mac(first, second).item(), 3)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 3)
