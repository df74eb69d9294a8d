"""What the verdict can detect."""

from pathlib import Path

import click

from shm_desktop.cli.common import campaign_argument, json_option, progress_bar, show_result


@click.command()
@campaign_argument
@json_option
def capability(folder: Path, as_json: bool) -> None:
    """Say what the verdict can detect, under which conditions, and what to record next.

    CAMPAIGN may be a reference file.
    """
    from shm_desktop.inspection.field import field_reference, open_for_assessment
    from shm_desktop.methods.capability.run import capability_content, run_capability
    from shm_desktop.results import Result

    campaign = open_for_assessment(folder)
    if campaign.manifest.kind == "field":
        reference = field_reference(campaign)
        with progress_bar() as progress:
            content = capability_content(
                reference.verdict, campaign.manifest, reference.notices, progress
            )
        result = Result(
            **content,
            recordings=list(reference.recordings),
            baseline=reference.verdict.baseline,
            simulated=reference.simulated,
        )
    else:
        with progress_bar() as progress:
            result = run_capability(campaign, progress=progress)
    show_result(as_json, result)
