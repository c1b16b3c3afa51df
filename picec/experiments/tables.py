"""Rows of results as Markdown, CSV and LaTeX. Names that users chose stay text in each."""

import csv
import re
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from picec.io.atomic import write_text

Rows = Sequence[Mapping[str, Any]]

LATEX = {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "±": r"$\pm$"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"} | {sign: f"{{{sign}}}" for sign in "[]*"}


def _grid(rows: Rows) -> list[list[Any]]:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return [columns] + [[row.get(column, "") for column in columns] for row in rows]


def _text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())


def escaped(value: Any) -> str:
    """For Markdown, in which an underscore within a word is plain text already."""
    return re.sub(r"[\\|*`<>\[\]&]|\b_|_\b", r"\\\g<0>", _text(value))


def markdown(rows: Rows) -> str:
    lines = [list(map(escaped, row)) for row in _grid(rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(rows: Rows) -> str:
    """For the booktabs package."""
    grid, signs = _grid(rows), str.maketrans(LATEX)
    head, *body = (
        " & ".join(_text(cell).translate(signs) for cell in row) + r" \\" for row in grid
    )
    begin = rf"\begin{{tabular}}{{{'l' * len(grid[0])}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def write_csv(rows: Rows, path: Path) -> None:
    def inert(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r"))
        return f"'{cell}" if formula else cell

    csv.writer(text := StringIO()).writerows(map(inert, row) for row in _grid(rows))
    write_text(path, text.getvalue())


def write_table(rows: Rows, stem: Path) -> None:
    write_text(stem.with_suffix(".md"), markdown(rows))
    write_csv(rows, stem.with_suffix(".csv"))
