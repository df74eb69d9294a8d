"""Preload as a wrench sets it: torque = nut factor × the bolt's diameter × preload."""

from dataclasses import dataclass

from shm_desktop.campaign.manifest import Manifest

NUT_FACTOR_SCATTER = 0.25
"""Friction differs from one tightening to the next, and the preload for a given torque with it."""


@dataclass(frozen=True)
class Torque:
    newton_metres: float
    preload: float
    """The newtons that it aims at."""

    @property
    def preload_scatter(self) -> float:
        """± newtons."""
        return NUT_FACTOR_SCATTER * self.preload

    def __str__(self) -> str:
        """`24 N·m, which gives 10000 N only to within ±25 % (±2500 N)`."""
        return (
            f"{float(f'{self.newton_metres:.3g}'):g} N·m, which gives {self.preload:.0f} N only to "
            f"within ±{100 * NUT_FACTOR_SCATTER:g} % (±{self.preload_scatter:.0f} N)"
        )


def torque_for(manifest: Manifest, loss: float = 0.0) -> Torque | None:
    """What leaves the joint that many newtons below its nominal preload.

    None without the bolt's size and the nominal preload, or where no preload would be left.
    """
    nominal, diameter = manifest.nominal_preload, manifest.bolt_diameter
    if not (nominal and diameter) or loss >= nominal:
        return None
    return Torque(manifest.nut_factor * diameter / 1000 * (nominal - loss), nominal - loss)
