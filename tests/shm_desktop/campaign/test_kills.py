import pytest

from tests.support.kills import ACTIVITIES, trial


@pytest.mark.parametrize("life_seconds", [0.013, 0.17])
@pytest.mark.parametrize("activity", ACTIVITIES)
def test_a_kill_loses_at_most_a_second(tmp_path, activity, life_seconds):
    assert trial(tmp_path, activity, life_seconds) <= 1
