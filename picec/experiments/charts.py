"""Line charts side by side, as one picture."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picec.io.atomic import atomic_write

COLUMNS = 4
DASHES = ("-", "--", ":", "-.")
"""They tell lines apart once the ten colours are used up."""


@dataclass
class Chart:
    x: str
    y: str
    lines: Mapping[str, tuple[Any, Any]]
    """By name, the values along each axis."""
    x_scale: str = "linear"
    y_scale: str = "linear"


def write_charts(charts: Sequence[Chart], path: Path, order: Sequence[str] = ()) -> None:
    """A name has one colour in all panels, and in all pictures that are given the same `order`."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns, rows = min(len(charts), COLUMNS), math.ceil(len(charts) / COLUMNS)
    names = dict.fromkeys([*order, *(name for chart in charts for name in chart.lines)])
    styles: dict[str, dict[str, Any]] = {
        name: {"color": f"C{n}", "linestyle": DASHES[n // 10 % len(DASHES)]}
        for n, name in enumerate(names)
    }
    with rc_context({"text.parse_math": False, "axes.formatter.use_mathtext": False}):
        figure = Figure((4 * columns, 3 * rows), layout="constrained")
        for number, chart in enumerate(charts, 1):
            axes = figure.add_subplot(rows, columns, number, xlabel=chart.x, ylabel=chart.y)
            for name, (xs, ys) in chart.lines.items():
                axes.plot(xs, ys, marker="." if len(xs) < 40 else "", label=name, **styles[name])
            for axis, scale in (("x", chart.x_scale), ("y", chart.y_scale)):
                axes.set(**{f"{axis}scale": scale})
                if scale == "log":
                    getattr(axes, f"{axis}axis").set(major_formatter="{x:g}", minor_formatter="")
            axes.grid(alpha=0.3)
            if len(chart.lines) > 1 or order:
                axes.legend(fontsize="small")
        with atomic_write(path) as file:
            figure.savefig(file, format="png", dpi=110)
