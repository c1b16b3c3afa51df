"""From the scores of single pictures to the tables and curves of sections 4.5 and 4.6."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from picec.evaluation.cases import IRREGULAR, SQUARE, Condition
from picec.experiments.charts import Chart, write_charts
from picec.experiments.tables import Best, Rows, escaped, latex, markdown, marking_best, write_csv
from picec.io.atomic import write_text
from picec.metrics.image import PERFECT_PSNR

TITLES = {
    "l1": ("l1, %", 2),
    "psnr": ("PSNR, dB", 2),
    "ssim": ("SSIM", 3),
    "lpips": ("LPIPS", 4),
    "fid": ("FID", 2),
    "milliseconds": ("Time per image, ms", 0),
}
"""Each with its number of decimals."""
AXES = {SQUARE: "side of the square, px", IRREGULAR: "hidden share, %"}


class Estimate(NamedTuple):
    mean: float
    margin: float = math.nan
    """Half the width of the 95 % confidence interval."""

    def text(self, decimals: int) -> str:
        return " ± ".join(f"{value:.{decimals}f}" for value in self if not math.isnan(value))


Summary = dict[str, dict[tuple[str, str], Estimate]]
"""By score, and then by condition and method."""


def estimate(values: Sequence[float]) -> Estimate:
    finite = np.nan_to_num(np.compress(~np.isnan(values), values), posinf=PERFECT_PSNR)
    if len(finite) < 2:
        return Estimate(float(finite[0]) if len(finite) else math.nan)
    return Estimate(
        float(finite.mean()), float(stats.t.ppf(0.975, len(finite) - 1) * stats.sem(finite))
    )


def summarise(rows: Sequence[dict[str, Any]]) -> Summary:
    values: dict[str, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for score in (name for name in row if name.removeprefix("hole_") in TITLES):
            values[score][row["mask"], row["method"]].append(row[score])
    return {
        score: {key: estimate(each) for key, each in cells.items()}
        for score, cells in values.items()
    }


def _title(score: str) -> tuple[str, int]:
    title, decimals = TITLES[score.removeprefix("hole_")]
    return f"{title}, in the hole" if score.startswith("hole_") else title, decimals


def long_rows(summary: Summary) -> list[dict[str, Any]]:
    return [
        {"score": score, "mask": mask, "method": method, "mean": cell.mean, "ci95": cell.margin}
        for score, cells in summary.items()
        for (mask, method), cell in cells.items()
    ]


def _table(score: str, cells: dict[tuple[str, str], Estimate], decimals: int) -> Rows:
    """A row for each mask, with its best mean in bold."""
    rows = []
    for mask in dict.fromkeys(mask for mask, _ in cells):
        means = {method: cell.mean for (of, method), cell in cells.items() if of == mask}
        row = {"Mask": mask}
        for method, mean in marking_best(score, means, f".{decimals}f").items():
            text = cells[mask, method].text(decimals)
            row[method] = Best(text) if isinstance(mean, Best) else text
        rows.append(row)
    return rows


def write_report(summary: Summary, notes: Sequence[str], folder: Path) -> str:
    """`results.md`, `.csv` and `.tex`, all with the `notes`. Returns the Markdown."""
    page = "# Evaluation\n\n" + "".join(f"- {escaped(note)}\n" for note in notes)
    source = "".join(f"% {' '.join(note.split())}\n" for note in notes)
    for score, cells in summary.items():
        title, decimals = _title(score)
        rows = _table(score, cells, decimals)
        page += f"\n## {title}\n\n{markdown(rows)}"
        source += f"\n% {title}\n{latex(rows)}"
    write_text(folder / "results.md", page)
    write_text(folder / "results.tex", source)
    write_csv(long_rows(summary), folder / "results.csv")
    return page


def write_curves(summary: Summary, conditions: Sequence[Condition], folder: Path) -> None:
    """Figures 8 and 9."""
    for kind, axis in AXES.items():
        if not (chosen := [condition for condition in conditions if condition.kind == kind]):
            continue
        extents, charts = [condition.extent for condition in chosen], []
        for score, cells in summary.items():
            methods = dict.fromkeys(method for _, method in cells)
            lines = {
                method: (extents, [cells[row.name, method].mean for row in chosen])
                for method in methods
            }
            charts.append(Chart(axis, _title(score)[0], lines))
        write_charts(charts, folder / f"curves-{kind}.png")
