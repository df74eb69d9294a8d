"""Migrates a format 1 reference file, which kept each state's mean in place of its recordings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS = 21
COMPONENT_SCALE = 1.5
"""Format 1 kept the directions in which recordings differ at so many standard deviations."""


def migrated(content: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    """Each state gets as many recordings as it had, with its mean and its covariance.

    There are no modes, and only the baseline's spectrum is known line by line.
    """
    verdict = content["verdict"]
    power = arrays[verdict["baseline_power"]["array"]]
    norms = {name: arrays[item["array"]] for name, item in verdict["norms"].items()}
    levels = np.vstack([norms["quietest"], *[norms["typical"]] * (LEVELS - 1)])
    recordings, spectra = [], []
    for state in verdict["states"]:
        model, count = state["model"], state["model"]["recordings"]
        mean, scatter, components = (
            arrays[model[name]["array"]] for name in ("mean", "scatter", "habits")
        )
        components = components[: count - 1] / COMPONENT_SCALE
        # Cosines are uncorrelated, and are scaled here to a sample variance of 1.
        angles = np.outer(np.arange(count) + 0.5, 1 + np.arange(len(components))) * np.pi / count
        amounts = np.cos(angles) * np.sqrt(2 * (count - 1) / count)
        for number, log_power in enumerate(mean + np.tensordot(amounts, components, 1), 1):
            name = state["name"]
            recordings.append(
                {"name": f"{name} {number}", "state": name, "severity": state["severity"]}
            )
            spectra.append(
                {
                    "power": power * (name == verdict["baseline"]),
                    "log_power": log_power,
                    "scatter": scatter,
                    "coupling": 0 * scatter,
                    "windows": model["windows"] / count,
                    "levels": levels,
                    "at_rail": norms["at_extremes"],
                }
            )
    stacked = {name: np.array([each[name] for each in spectra]) for name in spectra[0]}
    evidence = verdict | {"recordings": recordings, "spectra": stacked}
    return content | {"version": "1.0.0", "evidence": evidence}
