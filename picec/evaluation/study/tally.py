"""Tables 6 and 7: how often each method's fills were taken for real, and by how many people."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from scipy.stats import binomtest

from picec.errors import InputError
from picec.evaluation.study.answers import ANSWERS, Answer, read_answers
from picec.evaluation.study.trials import PAIR, REAL, SINGLE
from picec.experiments.tables import latex, markdown, write_csv
from picec.io.atomic import write_text

TITLES = {
    SINGLE: "Is this image real? (2AFC) Called real, %",
    PAIR: "Which of these two is real? (JND) Chosen over the original, %; 50 is perfect",
}
COLUMNS = ("test", "holes", "method", "answers", "percent", "low", "high")
ALL, FINISHED = "all", "all, in finished sittings"
HOLES = " Holes"
"""Tables drop the space, which keeps this column apart from a method of that name."""

Row = dict[str, Any]


def write_tally(evaluation: Path) -> str:
    """`tally.md`, `.csv`, `.tex` and `sittings.csv` beside the answers. Returns the Markdown."""
    if not (answers := read_answers(evaluation)):
        raise InputError(f"{evaluation} has no answers yet; `picec study` collects them")
    people = defaultdict(list)
    for answer in answers:
        people[answer["person"]].append(answer)
    sittings = [_sitting(own) for own in people.values()]
    unfinished = {person for person, own in people.items() if not _is_finished(own)}
    rows = _shares(answers, unfinished)

    page = f"# User study\n\n{len(answers)} answers from {len(people)} sitting(s), "
    page += f"{len(unfinished)} of them unfinished. In brackets: 95 % Wilson intervals.\n"
    source = ""
    for test, title in TITLES.items():
        if table := _table([row for row in rows if row["test"] == test], _methods(rows, test)):
            page += f"\n## {title}\n\n{markdown(table)}"
            source += f"% {title}\n{latex(table)}\n"
    page += f"\n## Sittings\n\n{markdown(sittings)}"
    folder = (evaluation / ANSWERS).parent
    write_text(folder / "tally.md", page)
    write_text(folder / "tally.tex", source)
    write_csv(rows, folder / "tally.csv")
    write_csv(sittings, folder / "sittings.csv")
    return page


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), name)


def _shares(answers: list[Answer], unfinished: set[str]) -> list[Row]:
    """For each test, kind of holes and method, and then for each method over all holes."""
    cells = defaultdict(list)
    for answer in answers:
        groups = [ALL] if answer["method"] == REAL else [answer["holes"], ALL]
        if unfinished and answer["person"] not in unfinished:
            groups.append(FINISHED)
        for holes in groups:
            cells[answer["test"], holes, answer["method"]].append(bool(answer["taken_for_real"]))
    rows = []
    for cell in sorted(cells, key=lambda c: (c[0], c[1] in (ALL, FINISHED), *map(_natural, c))):
        fooled, count = sum(cells[cell]), len(cells[cell])
        low, high = (100 * end for end in binomtest(fooled, count).proportion_ci(method="wilson"))
        rows.append(
            dict(zip(COLUMNS, (*cell, count, 100 * fooled / count, low, high), strict=True))
        )
    return rows


def _methods(rows: list[Row], test: str) -> list[str]:
    """The columns: the same in both tables, but that real photos come alone only in the first."""
    methods = sorted({row["method"] for row in rows} - {REAL}, key=_natural)
    return [*methods, REAL] if test == SINGLE else methods


def _table(rows: list[Row], methods: list[str]) -> list[Row]:
    table = {row["holes"]: {HOLES: row["holes"]} | dict.fromkeys(methods, "") for row in rows}
    for row in rows:
        text = "{percent:.1f} ({low:.1f} to {high:.1f}; n = {answers})".format_map(row)
        table[row["holes"]][row["method"]] = text
    return list(table.values())


def _is_finished(answers: list[Answer]) -> bool:
    # The first release saved no number of trials, but as many pairs followed as there were singles.
    singles = sum(answer["test"] == SINGLE for answer in answers)
    return bool(len(answers) == answers[0].get("trials", 2 * singles))


def _sitting(answers: list[Answer]) -> Row:
    timed = [answer for answer in answers if "time" in answer]
    sizes = dict.fromkeys("{width}x{height}".format_map(answer) for answer in timed)
    return {
        "Sitting": answers[0]["person"],
        "State": "finished" if _is_finished(answers) else "unfinished",
        "Answers": len(answers),
        "Of": answers[0].get("trials", ""),
        "First": answers[0].get("time", ""),
        "Last": answers[-1].get("time", ""),
        "Median response, ms": round(median(a["response_ms"] for a in timed)) if timed else "",
        "Pictures, px": ", ".join(sizes),
    }
