"""How the simulator stands in for what a technician says about a measurement."""

from acquisition.backends.simulator import Conditions
from shm_desktop.inspection.record import Circumstances
from shm_desktop.inspection.site_reference import SiteReference
from shm_desktop.recording.simulation import simulated_conditions


def practice_conditions(
    reference: SiteReference, said: Circumstances, conditions: Conditions, joint: str = ""
) -> Conditions:
    """`conditions`, with what was said made true.

    Sensors that are left in place stay as the baseline's last recording had them.
    """
    mounting, mountings = said.mounting, reference.verdict.mountings
    if not mounting and said.remounted is False and mountings:
        mounting = mountings[-1]
    return simulated_conditions(
        reference.campaign,
        conditions,
        temperature=said.temperature,
        mounting=mounting,
        specimen=said.specimen,
        joint=joint,
    )
