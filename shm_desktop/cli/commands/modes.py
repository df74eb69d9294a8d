"""Each state's natural frequencies, damping and shapes."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import (
    campaign_argument,
    given,
    json_option,
    progress_bar,
    show,
    show_result,
)


@click.command()
@campaign_argument
@click.option("--low", "low_hz", type=float, metavar="HZ", help="The lowest frequency searched.")
@click.option("--high", "high_hz", type=float, metavar="HZ", help="The highest frequency searched.")
@click.option("--block-rows", type=int, metavar="N", help="Block rows of the Hankel matrix.")
@click.option("--max-order", type=int, metavar="N", help="The highest model order.")
@click.option(
    "--most-damping", type=float, metavar="RATIO", help="A pole damped more is not a mode (0.15)."
)
@click.option("--ignore-input", is_flag=True, help="Find the modes from the responses alone.")
@click.option("--poles", is_flag=True, help="List one recording's stable poles, to choose from.")
@click.option(
    "--add", type=float, multiple=True, metavar="HZ", help="Count this stable pole as a mode."
)
@click.option(
    "--recording", metavar="ID", help="For --poles and --add; else the baseline's first recording."
)
@click.option("--reject", type=int, multiple=True, metavar="MODE", help="Leave out this mode.")
@click.option("--forget", is_flag=True, help="Forget every mode that was added or rejected.")
@json_option
def modes(
    folder: Path,
    ignore_input: bool,
    poles: bool,
    add: tuple[float, ...],
    recording: str | None,
    reject: tuple[int, ...],
    forget: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Give each state's natural frequencies, damping and shapes.

    A mode that you add or reject is kept in the campaign, and holds in every state.
    """
    from analysis.modal import ModalSettings
    from shm_desktop.campaign import Campaign
    from shm_desktop.methods.modes.choices import add_mode, forget_choices, reject_mode
    from shm_desktop.methods.modes.figures import poles_document, poles_table
    from shm_desktop.methods.modes.identified import campaign_modes
    from shm_desktop.methods.modes.run import run_modes

    if recording and not (poles or add):
        raise click.UsageError("--recording goes with --poles or --add.")
    settings = ModalSettings(input_channel="ignore" if ignore_input else "use", **given(options))
    campaign = Campaign.open(folder)
    with progress_bar() as progress:
        if forget:
            forget_choices(campaign)
        for number in reject:
            reject_mode(campaign, campaign_modes(campaign, settings, progress), number)
        for frequency in add:
            add_mode(campaign, campaign_modes(campaign, settings, progress), frequency, recording)
        if poles:
            shown = campaign_modes(campaign, settings, progress).recording(recording)
        else:
            result = run_modes(campaign, settings, progress)
    if poles:
        show(as_json, {"poles": poles_document(shown)}, poles_table(shown))
    else:
        show_result(as_json, result)
