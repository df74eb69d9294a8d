import pytest
from nidaqmx import GrpcSessionOptions
from nidaqmx._grpc_interpreter import GrpcStubInterpreter

from acquisition.backends.ni import driver
from acquisition.discovery import rig_on_device
from acquisition.standby import STANDBY
from shm_desktop.campaign.presets import preset_manifest
from tests.acquisition.standin.bench import Bench
from tests.acquisition.standin.client import open_channel
from tests.acquisition.standin.server import serving


@pytest.fixture
def rig():
    return preset_manifest("looseness", "").rig


@pytest.fixture
def chain_rig():
    return preset_manifest("damage", "").rig


@pytest.fixture
def bench(monkeypatch):
    """Stand-in NI hardware, which the program finds in place of a driver's."""
    # The native binding refuses arrays that gRPC would copy, so they are refused here.
    for name in ("read_analog_f64", "write_analog_f64"):
        call = getattr(GrpcStubInterpreter, name)

        def contiguous_only(*arguments, call=call):
            assert arguments[-1].flags.c_contiguous
            return call(*arguments)

        monkeypatch.setattr(GrpcStubInterpreter, name, contiguous_only)
    bench = Bench()
    with serving(bench) as bench.address, open_channel(bench.address) as channel:
        monkeypatch.setattr(driver, "session_options", GrpcSessionOptions(channel, ""))
        yield bench
        STANDBY.release()
    assert not bench.tasks, "a task was left open"


@pytest.fixture
def ni_rig(bench, rig):
    """Gives the preset's rig on a stand-in device; the USB-4431 takes its first four channels."""

    def on(device="cDAQ1"):
        return rig_on_device(
            rig.changed(channels=rig.channels[: 4 if device == "Dev1" else 6]), device
        )

    return on
