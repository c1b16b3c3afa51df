import random
from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from picec.evaluation.layout import ORIGINALS, result_path
from picec.evaluation.study.trials import PAIR, REAL, SINGLE, Deck


def spread(items, kinds):
    counts = Counter(items)
    return max(counts[kind] for kind in kinds) - min(counts[kind] for kind in kinds)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(1, 12), st.integers(0, 99))
def test_a_sitting_is_balanced_and_shows_no_photo_twice(tmp_path_factory, rows, columns, n, seed):
    folder = tmp_path_factory.mktemp("evaluation")
    methods, holes = "abcd"[:columns], "wxyz"[:rows]
    cells = [(method, kind) for method in methods for kind in holes]
    for photo in range(2 * n):
        results = [result_path(folder, method, f"{kind}/{photo}") for method, kind in cells]
        for path in (folder / ORIGINALS / f"{photo}.png", *results):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    trials = Deck(folder).draw(n, random.Random(seed))

    assert [trial.test for trial in trials] == [SINGLE] * n + [PAIR] * n
    assert len({Path(trial.pictures[0]).name for trial in trials}) == 2 * n
    fakes, pairs = [trial for trial in trials[:n] if trial.method != REAL], trials[n:]
    assert len(fakes) == n - n // 2
    for part in (fakes, pairs):
        assert spread((trial.method for trial in part), methods) <= 1
        assert spread((trial.holes for trial in part), holes) <= 1
        assert spread(((trial.method, trial.holes) for trial in part), cells) <= 1
    for chosen in (methods, *methods):
        assert spread((trial.fooling for trial in pairs if trial.method in chosen), (0, 1)) <= 1
    for trial in pairs:
        assert Path(trial.pictures[1 - trial.fooling]).parent.name == ORIGINALS
