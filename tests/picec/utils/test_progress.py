from itertools import count

import pytest

from picec.utils import progress
from picec.utils.progress import showing_progress, track


@pytest.fixture(autouse=True)
def _a_second_for_each_step(monkeypatch):
    monkeypatch.setattr(progress, "monotonic", count().__next__)


def nested_loops():
    return sum(1 for _ in track(range(7), "tile") for _ in track(iter(range(9)), "step"))


def test_a_log_gets_a_line_now_and_then_however_short_each_loop(capsys):
    with showing_progress(True):
        assert nested_loops() == 63
    assert capsys.readouterr().err.splitlines() == [
        "[00:30] tile 3 of 7, step 9",
        "[01:00] tile 6 of 7, step 9",
    ]


def test_nothing_is_written_unless_asked_for(capsys):
    with showing_progress(True), showing_progress(False):
        nested_loops()
    nested_loops()
    assert not capsys.readouterr().err
