"""What this PC can record with, and whether it works."""

import click

from shm_desktop.cli.common import json_option, progress_bar, show


@click.command()
@json_option
def devices(as_json: bool) -> None:
    """List the simulators and the hardware."""
    from acquisition.discovery import discover
    from shm_desktop.recording.rig_tables import devices_table

    found = discover()
    show(as_json, found.model_dump(), devices_table(found), "", found.status)


@click.command()
@click.option("--outputs", is_flag=True, help="Also stream 0 V from each device's first output.")
@json_option
def selftest(outputs: bool, as_json: bool) -> None:
    """Check this PC, its driver and its devices. No shaker moves."""
    from dataclasses import asdict

    from shm_desktop.log import log_path, versions
    from shm_desktop.recording import selftest as workflow
    from shm_desktop.recording.rig_tables import devices_table

    with progress_bar() as progress:
        checks, found = workflow.selftest(outputs=outputs, progress=progress)
    failed = sum(not check.passed for check in checks)
    document = {
        "passed": not failed,
        "versions": versions(),
        "checks": [asdict(check) for check in checks],
        "log": str(log_path()),
        **found.model_dump(),
    }
    show(
        as_json,
        document,
        *(f"{name}: {number}" for name, number in versions().items()),
        devices_table(found),
        workflow.checks_table(checks),
        "",
        f"{failed} of {len(checks)} checks failed." if failed else "Every check passed.",
        f"To report a problem, send this output and {log_path()}.",
    )
