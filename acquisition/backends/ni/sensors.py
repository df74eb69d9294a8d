"""Each kind of sensor as a channel of a task, and what its TEDS says of it."""

import math
from typing import Any

from nidaqmx import constants as ni

from acquisition.backends.ni.driver import new_task, translated
from acquisition.backends.ni.inventory import describe, device_of
from acquisition.device import DeviceInfo
from acquisition.errors import AcquisitionError
from acquisition.rig import Channel

IEPE_VOLTS = 5.0
"""An IEPE sensor's full scale. It saturates soon after, whatever the module's range."""
TEDS_RATE = 10240.0
WIRINGS = {
    "differential": ni.TerminalConfiguration.DIFF,
    "RSE": ni.TerminalConfiguration.RSE,
    "NRSE": ni.TerminalConfiguration.NRSE,
}


def add_channel(task: Any, channel: Channel, device: DeviceInfo) -> Any:
    """Every argument is given, since the driver's defaults suit no real sensor."""
    if channel.physical.casefold() not in map(str.casefold, device.inputs):
        raise AcquisitionError(
            f"{channel.name}: {device.name} ({device.product}) has no input {channel.physical} "
            "for vibration. Choose another."
        )
    sensitivity, inputs = _sensitivity(channel), task.ai_channels
    # 50 g at 102 mV/g is just over 5 V: take all that the input has, and read the range back.
    wanted = (channel.range or math.inf) / channel.unit_scale * sensitivity / 1000
    volts = min(wanted, device.input_volts[-1], IEPE_VOLTS if channel.iepe else math.inf)
    volts *= 1 - 1e-9
    if channel.kind == "voltage":
        config = WIRINGS.get(wiring(channel, device), ni.TerminalConfiguration.DEFAULT)
        return inputs.add_ai_voltage_chan(
            channel.physical, terminal_config=config, min_val=-volts, max_val=volts
        )
    limit, arguments = volts * 1000 / sensitivity, _excitation(channel, device)
    if channel.kind == "microphone":
        return inputs.add_ai_microphone_chan(
            channel.physical,
            units=ni.SoundPressureUnits.PA,
            mic_sensitivity=sensitivity,
            max_snd_press_level=_decibels(limit),
            **arguments,
        )
    arguments |= {"min_val": -limit, "max_val": limit, "sensitivity": sensitivity}
    if channel.kind == "force":
        per_newton = ni.ForceIEPESensorSensitivityUnits.MILLIVOLTS_PER_NEWTON
        return inputs.add_ai_force_iepe_chan(
            channel.physical, units=ni.ForceUnits.NEWTONS, sensitivity_units=per_newton, **arguments
        )
    per_g = ni.AccelSensitivityUnits.MILLIVOLTS_PER_G
    return inputs.add_ai_accel_chan(
        channel.physical, units=ni.AccelUnits.G, sensitivity_units=per_g, **arguments
    )


def wiring(channel: Channel, device: DeviceInfo) -> str:
    """Empty for an input that can be wired in only one way."""
    if not device.minus_pins:
        return ""
    if channel.wiring != "automatic":
        return channel.wiring
    paired = channel.physical.casefold() in map(str.casefold, device.minus_pins)
    return "differential" if paired else "RSE"


def scale(channel: Channel) -> float:
    """From what the driver reads (g, newtons, pascals or volts) to the channel's unit."""
    return channel.unit_scale if channel.iepe else 1000 / _sensitivity(channel)


def full_scale(channel: Channel, added: Any) -> float:
    """Where the input or its sensor clips, whichever is first, in the channel's unit."""
    saturation = IEPE_VOLTS * 1000 / _sensitivity(channel) if channel.iepe else math.inf
    return scale(channel) * min(added.ai_max, saturation)


def with_teds(channel: Channel) -> Channel:
    """The channel with the sensitivity and serial number stored in its sensor."""
    if not channel.iepe:
        raise AcquisitionError(f"{channel.name} is a voltage input, which has no TEDS.")
    with translated(channel.name), new_task() as task:
        device = device_of(channel.physical)
        terminal = device.ai_physical_chans[channel.physical.rpartition("/")[2]]
        terminal.configure_teds()
        added = _add_by_teds(task.ai_channels, channel, describe(device))
        task.timing.cfg_samp_clk_timing(TEDS_RATE, sample_mode=ni.AcquisitionType.CONTINUOUS)
        sensitivity, serial = _millivolts_per_unit(channel, added), str(terminal.teds_serial_num)
    return channel.with_serial(serial).changed(sensitivity=sensitivity)


def _add_by_teds(inputs: Any, channel: Channel, device: DeviceInfo) -> Any:
    """The sensitivity is not yet known, so ask for a range that any sensor fits."""
    least, arguments = 0.1, _excitation(channel, device)
    if channel.kind == "microphone":
        return inputs.add_teds_ai_microphone_chan(
            channel.physical,
            units=ni.SoundPressureUnits.PA,
            max_snd_press_level=_decibels(least),
            **arguments,
        )
    arguments |= {"min_val": -least, "max_val": least}
    if channel.kind == "force":
        units = ni.ForceUnits.NEWTONS
        return inputs.add_teds_ai_force_iepe_chan(channel.physical, units=units, **arguments)
    return inputs.add_teds_ai_accel_chan(channel.physical, units=ni.AccelUnits.G, **arguments)


def _millivolts_per_unit(channel: Channel, added: Any) -> float:
    if channel.kind == "force":
        units = added.ai_force_iepe_sensor_sensitivity_units
        per_pound = units == ni.ForceIEPESensorSensitivityUnits.MILLIVOLTS_PER_POUND
        pounds = channel.changed(unit="lbf").unit_scale
        return added.ai_force_iepe_sensor_sensitivity * (pounds if per_pound else 1)
    if channel.kind == "microphone":
        return added.ai_microphone_sensitivity
    in_volts = added.ai_accel_sensitivity_units == ni.AccelSensitivityUnits.VOLTS_PER_G
    return added.ai_accel_sensitivity * (1000 if in_volts else 1)


def _decibels(pascals: float) -> float:
    """A microphone's range is given as its largest instantaneous level, from 20 µPa."""
    return 20 * math.log10(pascals / 20e-6)


def _sensitivity(channel: Channel) -> float:
    if channel.sensitivity:
        return channel.sensitivity
    if channel.kind == "voltage" and channel.unit == "V":
        return 1000.0
    raise AcquisitionError(f"{channel.name} has no sensitivity. Enter it, or switch TEDS on.")


def _excitation(channel: Channel, device: DeviceInfo) -> dict[str, Any]:
    if not device.iepe_amperes:
        raise AcquisitionError(
            f"{channel.name} needs IEPE current, which {device.name} ({device.product}) does not "
            "supply. Use an IEPE module, or a signal conditioner and a voltage channel."
        )
    source = ni.ExcitationSource.INTERNAL
    return {"current_excit_source": source, "current_excit_val": device.iepe_amperes[0]}
