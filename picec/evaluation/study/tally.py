"""Tables 6 and 7: how often each method's fills were taken for real."""

import re
from collections import defaultdict
from pathlib import Path

from scipy.stats import binomtest

from picec.evaluation.study.trials import ANSWERS, PAIR, SINGLE, read_answers
from picec.experiments.tables import latex, markdown, write_csv
from picec.io.atomic import write_text

TITLES = {
    SINGLE: "Is this image real? (2AFC) Called real, %",
    PAIR: "Which of these two is real? (JND) Chosen over the original, %; 50 is perfect",
}


def write_tally(evaluation: Path) -> str:
    """`tally.md`, `.csv` and `.tex` beside the answers. Returns the Markdown."""
    answers, cells = read_answers(evaluation), defaultdict(list)
    for answer in answers:
        cells[answer["test"], answer["holes"], answer["method"]].append(
            bool(answer["taken_for_real"])
        )
    rows, tables = [], defaultdict[str, dict[str, dict[str, str]]](dict)
    for test, holes, method in sorted(
        cells, key=lambda cell: re.sub(r"\d+", lambda n: n[0].zfill(6), str(cell))
    ):
        fooled, count = sum(cells[test, holes, method]), len(cells[test, holes, method])
        low, high = (100 * end for end in binomtest(fooled, count).proportion_ci(method="wilson"))
        share = 100 * fooled / count
        rows.append(
            {
                "test": test,
                "holes": holes,
                "method": method,
                "answers": count,
                "percent": share,
                "low": low,
                "high": high,
            }
        )
        row = tables[test].setdefault(holes, {"Holes": holes or "none"})
        row[method] = f"{share:.1f} ({low:.1f} to {high:.1f}; n = {count})"
    people = len({answer["person"] for answer in answers})
    page = f"# User study\n\n{len(answers)} answers from {people} sitting(s). "
    page += "In brackets: 95 % Wilson intervals.\n"
    source = ""
    for test in filter(tables.__contains__, TITLES):
        page += f"\n## {TITLES[test]}\n\n{markdown(list(tables[test].values()))}"
        source += f"% {TITLES[test]}\n{latex(list(tables[test].values()))}\n"
    folder = (evaluation / ANSWERS).parent
    write_text(folder / "tally.md", page)
    write_text(folder / "tally.tex", source)
    write_csv(rows, folder / "tally.csv")
    return page
