"""New campaigns, from a preset."""

import json
from pathlib import Path

from acquisition.rig import Rig
from shm_desktop.campaign import Campaign, Manifest
from shm_desktop.campaign.files import storable
from shm_desktop.errors import UserError
from shm_desktop.resource_files import resource

PRESETS = ("looseness", "hammer", "damage")
SITE_MOUNTINGS = 12
SITE_TEMPERATURES = (20.0, 10.0, 30.0)
SITE_SECONDS = 20.0


def preset_manifest(preset: str, name: str) -> Manifest:
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset}. The presets are {', '.join(PRESETS)}.")
    return Manifest(
        name=storable(name), **json.loads(resource(f"presets/{preset}.json").read_bytes())
    )


def new_campaign(
    folder: Path | str,
    preset: str | None = "looseness",
    *,
    name: str = "",
    rig: Rig | None = None,
    specimen: str = "",
    operator: str = "",
    for_site: bool = False,
) -> Campaign:
    """An empty campaign, on the preset's simulator unless a rig is given.

    With no preset it has no plan and no simulator, for imported files.
    """
    name = name or Path(folder).resolve().name
    manifest = preset_manifest(preset, name) if preset else Manifest(name=storable(name))
    manifest.rig = rig or manifest.rig
    if for_site and has_site_plan(manifest):
        _plan_for_site(manifest)
    manifest.specimen, manifest.operator = specimen, operator
    return Campaign.create(folder, manifest)


def has_site_plan(manifest: Manifest) -> bool:
    return any(state.severity for state in manifest.states)


def _plan_for_site(manifest: Manifest) -> None:
    """More recordings, but shorter.

    With three at a mounting, a verdict can also be given for sensors left in place. Taps gain
    nothing from that, and each set is made by hand.
    """
    manifest.mountings, manifest.temperatures = SITE_MOUNTINGS, SITE_TEMPERATURES
    manifest.seconds = min(manifest.seconds, SITE_SECONDS)
    each = 2 if manifest.rig and manifest.rig.hammer else 3
    manifest.state(manifest.baseline or "").repeats = each * SITE_MOUNTINGS
