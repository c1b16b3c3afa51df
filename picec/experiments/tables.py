"""Rows of results as Markdown, CSV and LaTeX. Names that users chose stay text in each."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from picec.io.atomic import write_text

Rows = Sequence[Mapping[str, Any]]

LATEX = {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "±": r"$\pm$"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"} | {sign: f"{{{sign}}}" for sign in "[]*"}

HIGHER = {"psnr", "ssim", "f1", "precision", "recall"}
LOWER = {"l1", "lpips", "fid", "sam", "flicker", "seconds", "milliseconds"}


class Best(str):
    """A cell that is set in bold."""


def best_of(score: str, values: Iterable[float]) -> float:
    """By the last word of the `score`'s name. NaN for a score that is no better either way."""
    word = re.split(r"[\W_]", score.lower())[-1]
    known = [value for value in values if not math.isnan(value)]
    if len(known) < 2 or word not in HIGHER | LOWER:
        return math.nan
    return max(known) if word in HIGHER else min(known)


def marking_best(score: str, values: Mapping[str, float], style: str) -> dict[str, str]:
    """The `values` as text in the format `style`. Those that read as the best one are `Best`."""
    best = best_of(score, values.values())
    texts = {key: format(value, style) for key, value in values.items() if not math.isnan(value)}
    return {key: Best(text) if text == format(best, style) else text for key, text in texts.items()}


def grid(rows: Rows) -> list[list[Any]]:
    """The heads of all columns, and then each row's cells."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return [columns] + [[row.get(column, "") for column in columns] for row in rows]


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.4g}"
    return " ".join(str(value).split())


def escaped(value: Any) -> str:
    """For Markdown, in which an underscore within a word is plain text already."""
    return re.sub(r"[\\|*`<>\[\]&]|\b_|_\b", r"\\\g<0>", _text(value))


def markdown(rows: Rows) -> str:
    lines = [
        [f"**{escaped(cell)}**" if isinstance(cell, Best) else escaped(cell) for cell in row]
        for row in grid(rows)
    ]
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(rows: Rows, footer: bool = False) -> str:
    """For the booktabs package. A `footer` is the last row, which is set apart."""

    def text(cell: Any) -> str:
        plain = _text(cell).translate(str.maketrans(LATEX))
        return rf"\textbf{{{plain}}}" if isinstance(cell, Best) else plain

    cells = grid(rows)
    head, *body = (" & ".join(map(text, row)) + r" \\" for row in cells)
    if footer:
        body.insert(-1, r"\midrule")
    begin = rf"\begin{{tabular}}{{{'l' * len(cells[0])}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def write_csv(rows: Rows, path: Path) -> None:
    def inert(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r"))
        return f"'{cell}" if formula else cell

    csv.writer(text := StringIO()).writerows(map(inert, row) for row in grid(rows))
    write_text(path, text.getvalue())


def write_table(rows: Rows, stem: Path) -> None:
    write_text(stem.with_suffix(".md"), markdown(rows))
    write_csv(rows, stem.with_suffix(".csv"))
