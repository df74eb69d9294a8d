import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from analysis.verdict import build_reference
from tests.support.structures import stack, stack_campaign

SPECIMEN = 31


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture(scope="session")
def stack_recordings():
    """Four of the baseline, back to back, then LS1 to LS5."""
    return stack_campaign(SPECIMEN, 10, np.random.default_rng(1), baselines=4)


@pytest.fixture(scope="session")
def reference(stack_recordings):
    return build_reference(stack_recordings)


@pytest.fixture
def on_site(random):
    """A measurement of the same stack on another day."""

    def measure(seconds=10, **changes):
        day = Conditions(design=SPECIMEN).on_another_day(random, 6)
        return stack(day.changed(**changes), seconds, random)

    return measure
