"""Line charts side by side, as one picture."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picec.io.atomic import atomic_write

COLUMNS = 4


@dataclass
class Chart:
    x: str
    y: str
    lines: Mapping[str, tuple[Any, Any]]
    """By name, the values along each axis."""
    x_scale: str = "linear"
    y_scale: str = "linear"


def write_charts(charts: Sequence[Chart], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns, rows = min(len(charts), COLUMNS), math.ceil(len(charts) / COLUMNS)
    with rc_context({"text.parse_math": False, "axes.formatter.use_mathtext": False}):
        figure = Figure((4 * columns, 3 * rows), layout="constrained")
        for number, chart in enumerate(charts, 1):
            axes = figure.add_subplot(rows, columns, number, xlabel=chart.x, ylabel=chart.y)
            for name, (xs, ys) in chart.lines.items():
                axes.plot(xs, ys, ".-" if len(xs) < 40 else "-", label=name)
            for axis, scale in (("x", chart.x_scale), ("y", chart.y_scale)):
                axes.set(**{f"{axis}scale": scale})
                if scale == "log":
                    getattr(axes, f"{axis}axis").set(major_formatter="{x:g}", minor_formatter="")
            axes.grid(alpha=0.3)
            if len(chart.lines) > 1:
                axes.legend(fontsize="small")
        with atomic_write(path) as file:
            figure.savefig(file, format="png", dpi=110)
