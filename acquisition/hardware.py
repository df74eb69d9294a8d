"""The one way to real hardware. Nothing else knows whose it is.

A driver takes about a second to load, so each function imports its own.
"""

from acquisition.device import DeviceInfo, Hardware
from acquisition.errors import AcquisitionError
from acquisition.rig import Channel, Rig, SlowChannel
from acquisition.standby import STANDBY

DRIVER = "NI-DAQmx"


def inventory() -> tuple[str, list[DeviceInfo]]:
    """The driver's version, and the devices."""
    from acquisition.backends.ni import inventory

    return inventory.inventory()


def open_hardware(rig: Rig, *, keep_rate: bool = False) -> Hardware:
    """Reserves it, and drives nothing."""
    from acquisition.backends.ni.device import NiDevice

    return NiDevice(rig, keep_rate=keep_rate)


def read_slow(channel: SlowChannel) -> float:
    """In °C or newtons. Call it while no output is open."""
    from acquisition.backends.ni import slow

    return slow.read(channel)


def read_teds(rig: Rig, channel: Channel) -> Channel:
    """The channel with the sensitivity and serial number that its sensor reports."""
    if rig.simulated:
        raise AcquisitionError("The simulator's sensors have no TEDS.")
    from acquisition.backends.ni.sensors import with_teds

    STANDBY.take(None)
    return with_teds(channel)


def self_test(device: DeviceInfo) -> None:
    """The device's own."""
    from acquisition.backends.ni.driver import system, translated

    STANDBY.take(None)
    with translated():
        system().devices[device.name].self_test_device()
