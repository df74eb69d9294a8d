"""One recording's stabilisation diagram, and the fit of its modes over its measurement."""

import numpy as np

from analysis.modal import RecordingModes, modal_fit, stabilisation_diagram
from analysis.modal.measurement import route_of
from analysis.progress import Progress, silent
from shm_desktop.methods.modes.identified import CampaignModes
from shm_desktop.methods.spectra.responses import ratio_label
from shm_desktop.methods.spectra.run import bracketed, density_label
from shm_desktop.results import Chart, Marker, Series
from shm_desktop.results.chart import Colour

DECADES_DRAWN = 6


def stabilisation_chart(
    found: CampaignModes, shown: RecordingModes, progress: Progress = silent
) -> Chart:
    diagram = stabilisation_diagram(shown.recording, found.settings, progress)
    top = diagram.order.max(initial=2)
    level = np.log10(diagram.power / diagram.power.max(initial=1e-150)).clip(-DECADES_DRAWN)
    height = 1 - level / level.min(initial=-1)

    def poles(name: str, *, stable: bool, colour: Colour) -> Series:
        x, y = (values[diagram.stable == stable] for values in (diagram.frequency, diagram.order))
        return Series(name=name, x=x, y=y, style="points", colour=colour)

    markers = [
        Marker(
            axis="x",
            value=frequency,
            label=str(number) if number > 0 else "×",
            colour="good" if number > 0 else "alarm",
        )
        for number, frequency in zip(shown.pole_numbers, shown.poles.frequency, strict=True)
        if number
    ]
    return Chart(
        key="stabilisation",
        title=f"Stabilisation diagram of {shown.recording.name}",
        x_label="Frequency (Hz)",
        y_label="Model order",
        series=[
            Series(name="Spectrum (log scale)", x=diagram.hertz, y=top * height),
            poles("New pole", stable=False, colour="warning"),
            poles("Stable pole", stable=True, colour=0),
        ],
        markers=markers,
    )


def fit_charts(
    found: CampaignModes, shown: RecordingModes, progress: Progress = silent
) -> list[Chart]:
    """One for each sensor."""
    recording = shown.recording
    fit = modal_fit(recording, shown.modes, found.settings, progress)
    units = {channel.name: channel.unit for channel in found.entry(shown).channels}
    charts = []
    for column, sensor in enumerate(recording.responses):
        measured, fitted = fit.measured[:, column], fit.fitted[:, column]
        match route_of(recording, found.settings):
            case "responses alone":
                y_label = density_label(units[sensor])
            case "free decays":
                y_label = f"Energy density ({bracketed(units[sensor])}²·s/Hz)"
            case _:
                y_label = ratio_label("H₁", units[sensor], units[str(recording.input_channel)])
                measured, fitted = np.sqrt(measured), np.sqrt(fitted)
        charts.append(
            Chart(
                key=f"fit-{column + 1}",
                title=f"Fit of the modes to {recording.name} at {sensor}",
                x_label="Frequency (Hz)",
                y_label=y_label,
                y_log=True,
                series=[
                    Series(name="Measured", x=fit.hertz, y=measured),
                    Series(name="Fitted", x=fit.hertz, y=fitted, colour=1),
                ],
                y_range=(measured.min(), measured.max())
                if measured.all() and measured.size
                else None,
            )
        )
    return charts
