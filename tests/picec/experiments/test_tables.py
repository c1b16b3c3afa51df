import math

import pytest

from picec.experiments.tables import Best, latex, markdown, marking_best, write_csv


def test_names_stay_text_in_every_table(tmp_path):
    rows = [{"name": "=a|b_%<i>", "score": -1.5}]
    write_csv(rows, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().split() == ["name,score", "'=a|b_%<i>,-1.5"]
    assert r"| =a\|b\_%\<i\> | -1.5 |" in markdown(rows)
    assert r"=a\textbar{}b\_\%\textless{}i\textgreater{} & -1.5" in latex(rows)


@pytest.mark.parametrize(
    ("score", "bold"),
    [("missing PSNR", "cd"), ("picec/hole_lpips", "a"), ("SAM", "a"), ("unreadable_photos", "")],
)
def test_the_best_is_by_the_scores_sense_and_ties_share_it(score, bold):
    cells = marking_best(score, {"a": 1, "b": math.nan, "c": 2.001, "d": 2.002}, ".2f")
    assert cells == {"a": "1.00", "c": "2.00", "d": "2.00"}
    assert "".join(key for key, cell in cells.items() if isinstance(cell, Best)) == bold
