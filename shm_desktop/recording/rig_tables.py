"""A rig's settings, channels, sensors and devices, as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from acquisition.device import DeviceInfo
from acquisition.discovery import Discovery
from acquisition.rig import SIMULATORS, Channel, Rig, Sensor, Settings, SlowChannel
from acquisition.slow import KIND_FIELDS
from shm_desktop.results import Table

SENSOR_COLUMNS = (
    *("serial", "kind", "unit", "sensitivity", "range", "location", "direction", "calibrated"),
)


def settings_table(title: str, settings: Settings, names: Sequence[str] = ()) -> Table:
    fields = type(settings).model_fields
    rows: list[list[Any]] = [
        [name, _text(getattr(settings, name)), f"{fields[name].title}. {fields[name].description}"]
        for name in names or fields
    ]
    return Table(key="settings", title=title, columns=["Setting", "Value", "Meaning"], rows=rows)


def channels_table(rig: Rig) -> Table:
    names = ["name", "physical", "role", *SENSOR_COLUMNS, "teds", "warning", "abort"]
    return _table("channels", "Channels", Channel, rig.channels, names)


def slow_channels_table(rig: Rig) -> Table:
    kinds = (name for channel in rig.slow_channels for name in KIND_FIELDS[channel.kind])
    names = ["name", "physical", "kind", "serial", *dict.fromkeys(kinds), "calibrated"]
    table = _table("slow", "Slow channels", SlowChannel, rig.slow_channels, names)
    rows = [[_text(getattr(c, n)) if c.has(n) else "" for n in names] for c in rig.slow_channels]
    return table.model_copy(update={"rows": rows})


def channel_table(channel: Channel | SlowChannel) -> Table:
    """Only the settings that apply to its kind."""
    names = list(dict.fromkeys(["name", "physical", "kind", *type(channel).model_fields]))
    if isinstance(channel, SlowChannel):
        names = list(filter(channel.has, names))
    return settings_table(channel.name, channel, names)


def rigs_table(rigs: Mapping[str, Rig]) -> Table:
    rows: list[list[Any]] = [
        [name, rig.device, rig.rate, len(rig.channels), rig.drive.summary if rig.output else ""]
        for name, rig in rigs.items()
    ]
    columns = ["Name", "Device", "Rate (Hz)", "Channels", "Drive"]
    return Table(key="rigs", title="Saved rigs", columns=columns, rows=rows)


def sensors_table(sensors: Sequence[Sensor]) -> Table:
    table = _table("sensors", "Sensors", Sensor, sensors, SENSOR_COLUMNS)
    rows = [
        [
            *row,
            _text(sensor.due),
            " ".join(filter(None, [sensor.verification, _text(sensor.verified)])),
        ]
        for row, sensor in zip(table.rows, sensors, strict=True)
    ]
    return table.model_copy(update={"columns": [*table.columns, "Due", "Verified"], "rows": rows})


def devices_table(discovery: Discovery) -> Table:
    def volts(ranges: Sequence[float]) -> str:
        return ", ".join(f"±{magnitude:g}" for magnitude in ranges)

    def span(terminals: Sequence[str]) -> str:
        ends = " … ".join(dict.fromkeys([*terminals[:1], *terminals[-1:]]))
        return f"{len(terminals)}: {ends}" if len(terminals) > 1 else ends

    def slow(device: DeviceInfo) -> str:
        return "; ".join(f"{kind} {span(ts)}" for kind, ts in device.slow_inputs.items())

    rows: list[list[Any]] = [
        [
            device.name,
            device.product + " (simulated)" * (device.simulated and device.name not in SIMULATORS),
            span(device.inputs) or slow(device),
            volts(device.input_volts),
            f"{device.min_rate or 0:g}–{device.max_rate:g}" if device.max_rate else "",
            ", ".join(f"{1000 * amperes:g}" for amperes in device.iepe_amperes),
            span(device.outputs),
            volts(device.output_volts),
        ]
        for device in discovery.devices
    ]
    columns = [
        "Name",
        "Product",
        "Inputs",
        "In (V)",
        "Rates (Hz)",
        "IEPE (mA)",
        "Outputs",
        "Out (V)",
    ]
    return Table(key="devices", title="Devices", columns=columns, rows=rows)


def _table(
    key: str, title: str, model: type[Settings], items: Sequence[Settings], names: Sequence[str]
) -> Table:
    columns = [model.model_fields[name].title or name for name in names]
    rows: list[list[Any]] = [[_text(getattr(item, name)) for name in names] for item in items]
    return Table(key=key, title=title, columns=columns, rows=rows)


def _text(value: Any) -> str:
    """As `with_text` reads it."""
    if isinstance(value, tuple):
        return " ".join(f"{hertz:g}:{density:g}" for hertz, density in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.10g}" if isinstance(value, float) else str(value or "")
