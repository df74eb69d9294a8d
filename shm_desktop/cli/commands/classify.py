"""Fisher's discriminant and the Bayes classifier."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import (
    campaign_argument,
    given,
    json_option,
    progress_bar,
    show_result,
)


@click.command()
@campaign_argument
@click.option(
    "--features",
    type=click.Choice(["ar", "arx", "spectra"], case_sensitive=False),
    help="ARX needs an input channel.  [default: spectra for hammer taps, otherwise ar]",
)
@click.option("--window", type=int, metavar="SAMPLES", help="By default, chosen from the data.")
@click.option("--response", metavar="CHANNEL", help="Use this response alone.")
@click.option("--order", type=int, help="The AR order.  [default: 8]")
@click.option("--na", type=int, help="Past responses in the ARX model.  [default: 4]")
@click.option("--nb", type=int, help="Input samples in the ARX model.  [default: 3]")
@click.option("--nk", type=int, help="The input's delay, in samples.  [default: 7]")
@click.option(
    "--choose-orders",
    type=click.Choice(["fixed", "aic", "bic"], case_sensitive=False),
    help="Let a criterion choose the orders.  [default: fixed]",
)
@click.option(
    "--density",
    type=click.Choice(["gaussian", "kernel"], case_sensitive=False),
    help="Each state's distribution.  [default: gaussian]",
)
@click.option("--shrinkage", type=float, help="0 to 1; by default, chosen from the data.")
@click.option(
    "--prior",
    "priors",
    multiple=True,
    metavar="STATE=P",
    help="A state's prior probability; may be repeated. The other states share the rest.",
)
@click.option("--all-tables", is_flag=True, help="Also print every probability, and the clusters.")
@json_option
def classify(folder: Path, all_tables: bool, as_json: bool, **options: Any) -> None:
    """Fisher and Bayes, cross-validated by whole recordings."""
    from analysis.classification import ClassifySettings
    from shm_desktop.campaign import Campaign
    from shm_desktop.methods.classification.run import run_classify

    settings = ClassifySettings(**given(options))
    with progress_bar() as progress:
        result = run_classify(Campaign.open(folder), settings, progress)
    show_result(as_json, result, None if all_tables else 2)
