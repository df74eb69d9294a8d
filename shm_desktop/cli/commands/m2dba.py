"""The health index of each state."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import campaign_argument, given, json_option, progress_bar, show_result


@click.command()
@campaign_argument
@click.option("--segment", type=int, metavar="SAMPLES", help="The length of each segment.")
@click.option(
    "--blocks", type=int, metavar="P", help="Block rows and columns of the Hankel matrix."
)
@click.option("--rank", type=int, metavar="R", help="The dimension of each subspace.")
@click.option("--penalty", type=float, metavar="C", help="SVDD's penalty, in place of the search.")
@click.option(
    "--kernel",
    type=click.Choice(["binet-cauchy", "projection"], case_sensitive=False),
    help="The paper's binet-cauchy, or projection for gross damage.",
)
@click.option(
    "--compare", is_flag=True, help="Set the index beside the Euclidean index and statistics."
)
@json_option
def m2dba(folder: Path, compare: bool, as_json: bool, **options: Any) -> None:
    """Give the health index of each state. What is not given is chosen from the data."""
    from analysis.m2dba import M2dbaSettings
    from shm_desktop.campaign import Campaign
    from shm_desktop.methods.m2dba.run import run_m2dba
    from shm_desktop.methods.other_indices.run import run_comparison

    settings = M2dbaSettings(**given(options))
    run = run_comparison if compare else run_m2dba
    with progress_bar() as progress:
        result = run(Campaign.open(folder), settings, progress)
    show_result(as_json, result, tables=None if compare else 2)
