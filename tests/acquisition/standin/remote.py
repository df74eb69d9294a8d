"""The stand-in in a process of its own, where it shares no interpreter lock with the program."""

from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from multiprocessing.managers import BaseManager

from nidaqmx import GrpcSessionOptions

from acquisition.backends.ni import driver
from acquisition.standby import STANDBY
from tests.acquisition.standin.bench import Bench
from tests.acquisition.standin.client import open_channel
from tests.acquisition.standin.server import serving


class RemoteBench:
    """What another process may do to the bench."""

    def __init__(self):
        self._bench, self._server = Bench(), ExitStack()

    def serve(self):
        return self._server.enter_context(serving(self._bench))

    def close(self):
        self._server.close()

    def set(self, **values):
        vars(self._bench).update(values)

    def plug_in(self, terminal):
        self._bench.plug_in(terminal)

    def tap(self, at=0.0):
        """From now, or from that long after the inputs start."""
        self._bench.events = [(at, self._bench.start_tapping)]

    def stop_tapping(self):
        """Gives the seconds since the last blow."""
        bench = self._bench
        hand, bench.hand = bench.hand, None
        return bench.wall_seconds - bench.hand_began - hand.taps[-1].seconds

    def least_queued(self):
        """Since it was last asked."""
        least, self._bench.least_queued = self._bench.least_queued, float("inf")
        return least


class _Manager(BaseManager):
    pass


_Manager.register("RemoteBench", RemoteBench)


@contextmanager
def remote_bench():
    """This program then finds it in place of a driver's hardware."""
    with _Manager(ctx=get_context("spawn")) as manager:
        bench = manager.RemoteBench()
        with open_channel(bench.serve()) as channel:
            driver.session_options = GrpcSessionOptions(channel, "")
            try:
                yield bench
            finally:
                STANDBY.release()
        bench.close()
