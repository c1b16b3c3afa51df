"""The paper's figures for one case."""

from pathlib import Path

import numpy as np

from lrtc.benchmark.cases import BenchmarkCase
from lrtc.io.preview import legible, shown
from lrtc.problem.missing import as_frames
from lrtc.solvers.base import Residuals
from picec.experiments.charts import Chart, write_charts
from picec.experiments.tables import Rows
from picec.io.image_grid import write_sheet


def write_comparison(case: BenchmarkCase, results: dict[str, np.ndarray], path: Path) -> None:
    """Figures 1, 2 and 4: three bands as pseudo-colour, and under it the middle one alone."""
    rows: list[dict[str, np.ndarray]] = [{}, {}]
    for name, array in (
        {"observed": case.truth * ~case.missing} | results | {"original": case.truth}
    ).items():
        frames = as_frames(array)
        picks = [0, 1, 2] if len(frames) == 3 else len(frames) * np.array([5, 3, 1]) // 6
        rows[0][name] = legible(shown(frames[picks, 0], 0, 1))
        rows[1][name] = legible(shown(frames[len(frames) // 2], 0, 1))
    write_sheet(rows, path)


def write_tube(case: BenchmarkCase, results: dict[str, np.ndarray], path: Path) -> None:
    """Figure 3: the values along the bands, at the middle one of the most damaged pixels."""
    lost = case.missing.reshape(*case.missing.shape[:2], -1).sum(axis=2)
    worst = np.argwhere(lost == lost.max())
    row, column = worst[np.abs(worst - np.median(worst, axis=0)).sum(axis=1).argmin()]
    tubes = {
        name: as_frames(array)[:, 0, row, column]
        for name, array in ({"original": case.truth} | results).items()
    }
    lines = {name: (range(len(tube)), tube) for name, tube in tubes.items()}
    write_charts([Chart("band", f"value at row {row}, column {column}", lines)], path, [*results])


def write_convergence(
    histories: dict[str, list[Residuals]], path: Path, methods: list[str]
) -> None:
    """Figure 6."""
    charts = []
    for field, title in (
        ("change", "relative change"),
        ("split", "gap between the variables"),
        ("data", "misfit to the data"),
    ):
        series = {
            name: [getattr(step, field) for step in steps] for name, steps in histories.items()
        }
        lines = {name: (range(1, len(ys) + 1), ys) for name, ys in series.items() if max(ys) > 1e-7}
        if lines:
            charts.append(Chart("iteration", title, lines, y_scale="log"))
    if charts:
        write_charts(charts, path, methods)


def write_sensitivity(rows: Rows, path: Path) -> None:
    """Figure 5."""
    charts = []
    for score in ("PSNR", "SSIM"):
        for name in dict.fromkeys(row["setting"] for row in rows):
            lines: dict[str, tuple[list[float], list[float]]] = {}
            for row in filter(lambda row: row["setting"] == name, rows):
                xs, ys = lines.setdefault(f"{row['method']}, {row['case']}", ([], []))
                xs.append(row["value"])
                ys.append(row[score])
            values = [x for xs, _ in lines.values() for x in xs]
            positive = all(type(x) in (int, float) and x > 0 for x in values)
            charts.append(Chart(name, score, lines, x_scale="log" if positive else "linear"))
    write_charts(charts, path)
