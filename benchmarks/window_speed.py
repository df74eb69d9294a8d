"""The window's speed, each scene in a process of its own. Run it on a screen, or under xvfb-run.

python -m benchmarks.window_speed [SCENE...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

from shm_desktop.blas import use_one_blas_thread

SECONDS = 10
HEARTBEAT_MS = 5
SIZE = (1366, 700)
LAUNCH = """
from shm_desktop.gui import prepare_process
prepare_process()
from shm_desktop.gui.application import start
application, window = start()
while not window.windowHandle().isExposed():
    application.processEvents()
window.repaint()
print(flush=True)
"""


def wait(condition=lambda: True, at_least=0.0):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, until = (
        QEventLoop(),
        QTimer(interval=20 if at_least else 2),
        time.monotonic() + at_least,
    )
    timer.timeout.connect(lambda: time.monotonic() >= until and condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


@contextmanager
def watched():
    """Gives a dict that ends up with the seconds, the share of a core and the longest stall."""
    from PySide6.QtCore import Qt, QTimer

    beats, figures, cpu = [time.perf_counter()], {}, time.process_time()
    timer = QTimer(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield figures
    timer.stop()
    beats.append(time.perf_counter())
    figures["seconds"] = seconds = beats[-1] - beats[0]
    figures["core"] = (time.process_time() - cpu) / seconds
    figures["stall"] = 1000 * max(after - before for before, after in pairwise(beats))


class Window:
    def __init__(self):
        from shm_desktop.gui.application import start

        self.application, self.window = start()
        sys.excepthook = sys.__excepthook__
        self.window.resize(*SIZE)
        wait(at_least=1)

    def open(self, folder, page):
        from shm_desktop.campaign import Campaign

        self.window.show_campaign(Campaign.open(folder), page)
        self.workspace, self.instrument = self.window.workspace, self.window.workspace.instrument
        return self.workspace.page

    def go_to(self, page):
        self.workspace.go_to(page)
        return self.workspace.page

    def settle(self):
        from shm_desktop.gui.tasks import Task

        tasks = [
            task
            for task in self.window.findChildren(Task)
            if task not in (self.instrument.task, self.workspace.idle_work.task)
        ]
        wait(lambda: not any(task.busy for task in tasks))
        self.window.repaint()

    def record(self):
        page = self.go_to("Record")
        self.settle()
        self.instrument.set_armed(True)
        page.record.click()
        wait(lambda: self.instrument.run and self.instrument.run.measured_seconds > 0)
        return page

    def stop(self):
        """How the recording fared."""
        run = self.instrument.run
        assert run.phase == "measuring", self.window.banner.message.text()
        self.instrument.stop()
        wait(lambda: not self.instrument.activity)
        stored = self.workspace.session.manifest.entries[-1].samples
        lost = round(run.measured_seconds * run.device.input_rate) - stored
        return f"{lost} samples lost, reader at most {1000 * run.worst_lag_seconds:.0f} ms behind"


def paper_campaign(scratch, **layout):
    from tests.support.m2dba_campaigns import record_campaign

    return record_campaign(scratch / "campaign", **layout)


def live(scratch, channels=6, rate=10240):
    from shm_desktop.campaign.editing import set_details
    from shm_desktop.campaign.presets import new_campaign
    from shm_desktop.recording.record import prepare_run, record

    campaign = new_campaign(scratch / "campaign")
    rig = campaign.manifest.rig
    sensors = [
        rig.channels[0].changed(name=f"S{n + 1}", physical=f"ai{n}") for n in range(channels)
    ]
    set_details(campaign, rig=rig.changed(rate=rate, channels=sensors))
    record(campaign, prepare_run(campaign.manifest.rig, 10, fast=True), "BS")
    window = Window()
    window.open(campaign.folder, "Record")
    panel = window.record().live
    first = panel.frames_drawn
    with watched() as seen:
        wait(at_least=SECONDS)
    frames = (panel.frames_drawn - first) / seen["seconds"]
    print(
        f"Live view while recording, {channels} × {rate} Hz: {frames:.1f} frames/s, "
        f"{seen['core']:.0%} of a core, stall {seen['stall']:.0f} ms, {window.stop()}"
    )


def live_large(scratch):
    live(scratch, 32, 51200)


def bare_pyqtgraph(scratch):
    """Six traces and spectra, with no device, file, meters or index."""
    import numpy as np
    import pyqtgraph as pg

    pg.mkQApp()
    view, frames = pg.GraphicsLayoutWidget(size=SIZE, show=True), []
    traces, spectra = view.addPlot(), view.addPlot()
    traces.setDownsampling(auto=True, mode="peak")
    curves = [(traces.plot(pen=n), spectra.plot(pen=n)) for n in range(6)]
    noise = np.random.default_rng(0).standard_normal((6, 200 * 1024), np.float32)

    def draw():
        frames.append(start := len(frames) % 500 * 330)
        for number, (trace, spectrum) in enumerate(curves):
            second = noise[number, start : start + 10240]
            trace.setData(second + 8 * number)
            power = np.abs(np.fft.rfft(second.reshape(10, 1024) * np.hanning(1024))) ** 2
            spectrum.setData(np.log10(power.mean(axis=0)))

    timer = pg.QtCore.QTimer(
        interval=32, timerType=pg.QtCore.Qt.TimerType.PreciseTimer, timeout=draw
    )
    timer.start()
    wait(at_least=1)
    first = len(frames)
    with watched() as seen:
        wait(at_least=SECONDS)
    print(
        f"Bare pyqtgraph, 6 × 10240 Hz: {(len(frames) - first) / seen['seconds']:.1f} frames/s, "
        f"{seen['core']:.0%} of a core, stall {seen['stall']:.0f} ms"
    )


def analysis_while_recording(scratch):
    from shm_desktop.methods.catalogue import METHODS

    window = Window()
    window.open(paper_campaign(scratch, seconds=40, repeats=3).folder, "Record")
    window.record()
    for tab, method in enumerate(method for method in METHODS if method.tab):
        with watched() as seen:
            window.go_to("Analyse").tabs.setCurrentIndex(tab)
            window.settle()
        title = method.title
        print(f"{title} during a recording: {seen['seconds']:.1f} s, stall {seen['stall']:.0f} ms")
    print(f"  That recording: {window.stop()}")


def launch(scratch):
    times = []
    for _ in range(6):
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, "-c", LAUNCH], stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            times.append(time.perf_counter() - start)
    print(f"Launch to a painted window: {statistics.median(times):.2f} s")


def pages(scratch, title="the paper's campaign with nothing cached", summarised=False, **layout):
    campaign = paper_campaign(scratch, **layout)
    folder = campaign.folder
    if summarised:
        from shm_desktop.methods.summarising import summarise

        summarise(campaign)
    window, steps = Window(), {}

    @contextmanager
    def step(name):
        with watched() as steps[name]:
            yield
            window.settle()

    with step("open and draw the spectra"):
        review = window.open(folder, "Review")
    assert review.spectra.view.chart
    with step("whole trace"):
        review.tabs.setCurrentWidget(review.traces)
        wait(lambda: review.traces.view.traces)
    with step("zoom"):
        review.traces.view.plot.view.setXRange(1, 1.5)
        wait(lambda: review.traces.view.traces[0][-1] < 2)
    for name in ("Set up", "Record", "Analyse", "Assess", "Report"):
        with step(f"first {name}"):
            window.go_to(name)
    with step("report"):
        window.workspace.page.report.click()
    for name in ("Review", "Analyse"):
        with step(f"back to {name}"):
            window.go_to(name)
    print(f"Pages, {title} (seconds, and stall in ms):")
    print(
        "  "
        + "; ".join(f"{name} {s['seconds']:.2f} ({s['stall']:.0f})" for name, s in steps.items())
    )


def pages_large(scratch):
    pages(
        scratch,
        "240 recordings of 11 channels × 17 s, just recorded",
        True,
        seconds=17,
        repeats=40,
        channels=11,
    )


def verdict(scratch):
    from shm_desktop.inspection import watching
    from shm_desktop.recording.demo import create_demo

    arrivals, add = [], watching.Watcher.add
    watching.Watcher.add = lambda self, block: (
        self.result or arrivals.append(time.perf_counter()),
        add(self, block),
    )
    window = Window()
    page = window.open(create_demo(scratch / "campaign").folder, "Assess")
    window.settle()
    window.instrument.set_armed(True)
    with watched() as seen:
        page.measure.click()
        wait(lambda: "HEALTHY" in page.card.word.text())
        window.window.repaint()
        delay = time.perf_counter() - arrivals[-1]
        wait(lambda: not window.instrument.activity)
    print(f"Last sample to the verdict on screen: {delay:.2f} s; stall {seen['stall']:.0f} ms")


def long_history(scratch):
    import numpy as np

    from acquisition.backends.simulator import Conditions
    from benchmarks import inspection_speed
    from shm_desktop.campaign import Campaign
    from shm_desktop.inspection.history import ASSESSMENTS
    from shm_desktop.recording.demo import create_demo
    from tests.support.simulated import simulated

    campaign = create_demo(scratch / "campaign")
    np.save(scratch / "loose.npy", simulated(Conditions(preload_lost=1500), seed=1).samples)
    inspection_speed.fill_history(campaign, scratch / "loose.npy")
    ASSESSMENTS.read(Campaign(scratch, campaign.manifest))  # So that nothing is remembered.
    window = Window()
    window.open(campaign.folder, "Report")

    def step(name, act, *tasks):
        with watched() as seen:
            act()
            wait(lambda: not any(task().busy for task in tasks))
            window.window.repaint()
        busy = seen["core"] * seen["seconds"]
        print(f"{name}: {seen['seconds']:.2f} s, CPU {busy:.2f} s; stall {seen['stall']:.0f} ms")

    def page():
        return window.workspace.page

    print(f"{inspection_speed.SPECIMENS} specimens, {inspection_speed.ASSESSMENTS} assessments")
    reading = (lambda: page().reader.task, lambda: page().round.task)
    step("Assess, with the work list", lambda: window.go_to("Assess"), *reading)
    window.settle()
    for name in ("history", "specimens"):
        tab = getattr(page(), name)
        step(f"Open {name}", partial(page().tabs.setCurrentWidget, tab), lambda tab=tab: tab.task)
        for text in ("F-0", "F-0777"):
            step(f"  filter for {text}", partial(tab.filter.setText, text))


SCENES = (
    live,
    bare_pyqtgraph,
    live_large,
    analysis_while_recording,
    launch,
    pages,
    pages_large,
    verdict,
    long_history,
)


def play(name):
    globals()[name](Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(0)  # The window is left open, with whatever it was doing.


def main(*names):
    use_one_blas_thread()
    for name in names or [scene.__name__ for scene in SCENES]:
        with tempfile.TemporaryDirectory() as scratch:
            code = f"import benchmarks.window_speed as scenes; scenes.play({name!r})"
            home = os.environ | {"SHM_DESKTOP_HOME": str(Path(scratch) / "home")}
            subprocess.run([sys.executable, "-c", code, scratch], env=home, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
