"""A hammer test in the terminal: a line and a sound for each tap, and Enter to take one back."""

import sys

import click

from acquisition.run import Run
from acquisition.taps.run import TapProgress, TapRun
from shm_desktop.recording.tap_sounds import sound_tap


def announce_taps(run: Run, title: str = "") -> Run:
    """Have the run tell of its taps on standard error. A shaker's run is left as it is."""
    if not isinstance(run, TapRun):
        return run
    attended = run.device.paced and sys.stdin is not None and sys.stdin.isatty()
    told = 0

    def follow() -> None:
        nonlocal told
        if not told and (title or attended):
            hint = "Enter takes the last tap back." * attended
            click.echo(f"{title and title + '. '}{hint}".strip(), err=True)
        for progress in run.history[told:]:
            _announce(progress, audible=run.device.paced)
            told += 1
        if attended and _enter_was_pressed():
            run.take_back()

    run.on_block = follow
    return run


def _announce(progress: TapProgress, audible: bool) -> None:
    last = progress.last
    colour = None if last is None else "red" if last.rejected else "green"
    click.secho(f"{progress.count}  {progress.sentence}", err=True, fg=colour, bold=True)
    if audible:
        sound_tap(progress, _bell if sys.stderr.isatty() else None)


def _bell() -> None:
    click.echo("\a", nl=False, err=True)


def _enter_was_pressed() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit() and msvcrt.getwch() == "\r"
    import select

    return bool(select.select([sys.stdin], [], [], 0)[0] and sys.stdin.readline())
