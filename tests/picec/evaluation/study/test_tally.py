import csv
import json

import pytest

from picec.evaluation.study.answers import ANSWERS, append_answer, read_answers
from picec.evaluation.study.tally import write_tally
from picec.evaluation.study.trials import REAL

# As the first release wrote them, with an answer straight behind a torn one.
RELEASED = """\
{"person": "ann", "test": "single", "method": "zeta", "holes": "square-70", "picture": "1", "taken_for_real": true}
{"person": "ann", "test": "single", "method": "(real photos)", "holes": "", "picture": "2", "taken_for_real": true}
{"person": "ann", "test": "pair", "method": "zeta", "holes": "square-128", "picture": "3", "taken_for_real": false}
{"person": "ann", "test": "pair", "method": "alpha", "holes": "square-70", "picture": "4", "taken_for_real": true}
{"person": "bo", "test": "sin{"person": "bo", "test": "single", "method": "zeta", "holes": "square-128", "picture": "5", "taken_for_real": false}
"""  # noqa: E501


@pytest.fixture
def released(tmp_path):
    (tmp_path / ANSWERS).parent.mkdir()
    (tmp_path / ANSWERS).write_text(RELEASED)
    return tmp_path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_answers_of_the_first_release_are_tallied(released, caplog):
    page = write_tally(released)
    assert "5 answers from 2 sitting(s), 1 of them unfinished" in page
    assert "line 5" in caplog.text
    assert f"| Holes | alpha | zeta | {REAL} |\n" in page
    assert "| Holes | alpha | zeta |\n" in page
    zeta = [
        (row["holes"], row["answers"], float(row["percent"]))
        for row in rows_of(released / "study/tally.csv")
        if (row["test"], row["method"]) == ("single", "zeta")
    ]
    assert zeta == [
        ("square-70", "1", 100),
        ("square-128", "1", 0),
        ("all", "2", 50),
        ("all, in finished sittings", "1", 100),
    ]
    states = [(row["Sitting"], row["State"]) for row in rows_of(released / "study/sittings.csv")]
    assert states == [("ann", "finished"), ("bo", "unfinished")]
    assert (released / ANSWERS).read_text() == RELEASED


@pytest.mark.parametrize("torn", [b"{", b'{"per', b'{"person": "\xc3', b"\0\0\0"])
def test_a_torn_line_costs_only_itself(released, torn):
    first = read_answers(released)[0]
    with (released / ANSWERS).open("ab") as file:
        file.write(torn)
    append_answer(released, later := first | {"person": "cy"})
    assert json.loads((released / ANSWERS).read_bytes().splitlines()[-1]) == later
    assert read_answers(released)[5:] == [later]


def test_two_servers_that_save_one_trial_count_it_once(released):
    first = read_answers(released)[0] | {"person": "cy", "trial": 0}
    append_answer(released, first)
    append_answer(released, first | {"taken_for_real": False})
    assert read_answers(released)[5:] == [first]


def test_names_stay_text(released):
    for method in ("=1+1|<b>", "Holes"):
        append_answer(released, read_answers(released)[0] | {"method": method, "person": "@cy"})
    assert r"| Holes | =1+1\|\<b\> | Holes | alpha |" in write_tally(released)
    assert "'=1+1|<b>" in {row["method"] for row in rows_of(released / "study/tally.csv")}
    assert rows_of(released / "study/sittings.csv")[-1]["Sitting"] == "'@cy"
