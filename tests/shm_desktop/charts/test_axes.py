import numpy as np
import pytest

from shm_desktop.charts.axes import PlainAxis
from shm_desktop.charts.theme import LIGHT


def test_a_log_axis_shows_its_scale_over_any_range(qapp):
    axis, random = PlainAxis("left", LIGHT, "Score"), np.random.default_rng(0)
    axis.logMode = True
    for _ in range(500):
        low, span = random.uniform(-9, 4), 10 ** random.uniform(-3, 1.2)
        ((_, ticks),) = axis.tickValues(low, low + span, random.uniform(60, 900))
        numbers = [float(text) for text in axis.tickStrings(ticks, 1, 1)]
        assert 2 <= len(set(numbers)) == len(ticks) < 50
        assert numbers == pytest.approx(10 ** np.array(ticks), rel=1e-5, abs=0)
