"""The tables of section 4 for LaTeX: one for each score, with the methods side by side."""

import math
from pathlib import Path
from statistics import fmean

from picec.experiments.tables import Rows, latex, marking_best
from picec.io.atomic import write_text

DECIMALS = {"PSNR": 2, "SSIM": 3, "SAM": 2, "missing PSNR": 2, "flicker": 2, "seconds": 1}


def _cells(rows: Rows, score: str) -> Rows:
    return [row for row in rows if not math.isnan(row.get(score, math.nan))]


def means(rows: Rows, score: str) -> dict[str, float]:
    """By method, over the cases that have this score."""
    values: dict[str, list[float]] = {}
    for row in _cells(rows, score):
        values.setdefault(row["method"], []).append(row[score])
    return {method: fmean(each) for method, each in values.items()}


def write_latex(rows: Rows, path: Path) -> None:
    tables = []
    for score, decimals in DECIMALS.items():
        cases: dict[tuple[str, str], dict[str, float]] = {}
        for row in _cells(rows, score):
            cases.setdefault((row["data"], row["mask"]), {})[row["method"]] = row[score]
        if cases:
            table = [
                {"Data": data, "Mask": mask} | marking_best(score, values, f".{decimals}f")
                for (data, mask), values in [*cases.items(), (("Mean", ""), means(rows, score))]
            ]
            tables.append(f"% {score}\n{latex(table, footer=True)}")
    write_text(path, "\n".join(tables))
