"""A tensor as a file holds it, and what each format's module offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

from lrtc.pieces.lazy import Box, Values
from lrtc.problem.axes import BandAxis
from picec.errors import InputError
from picec.io.grids import Grid


@dataclass(frozen=True)
class Options:
    """What a file does not say about itself."""

    array: str | None = None
    """Which of several arrays to take."""
    size: tuple[int, int] | None = None
    """Raw video's width and height."""
    pixel_format: str = "yuv420p"
    crf: int | None = None
    """Video is written with loss at this quality."""
    lossless: bool = False
    """Video is written without loss, even if its source had some."""
    columns: tuple[str, ...] | None = None
    """Those of a table that hold measurements."""
    decimal: str | None = None
    """A table's decimal mark."""


@dataclass
class Stored:
    values: Any
    """Height x width x bands, or height x width x channels x frames, or as an array file has it.

    A NumPy array, or a `Lazy` one in a format that works piece by piece.
    """
    details: Any = None
    """What its format needs to write it back. Each format has a class of its own for that."""
    extras: list[str] = field(default_factory=list)
    """In words, what only that format can keep."""
    no_data: float | None = None
    """The value that the file itself says is missing."""
    companions: list[Path] = field(default_factory=list)
    """Further files that were read."""
    widen: Callable[[np.ndarray], np.ndarray] | None = None
    """Extends a mask to all entries that share a stored sample."""
    taint: Callable[[np.ndarray], np.ndarray] | None = None
    """Extends a mask to known entries that the solver must not rely on."""
    missing: Values | None = None
    """What the file marks as missing in another way. On writing, what is still missing."""
    keep_missing: Values | None = None
    """Entries that the file holds as something else than a number, and that are not filled."""
    filled: Values | None = None
    """On writing, the only entries that differ from the source. None means that any may."""
    labels: bool = False
    """The file says that the values are class codes."""
    indexed: bool = False
    """The values index a palette, whose unused entries may hold any colour."""
    grid: Grid | None = None
    """Where the picture's two axes, or a scan's three, lie in the world."""
    band_axis: BandAxis = None
    """As for `lrtc.complete`, if the file says that the picture is not in the first two axes."""
    labelled: Callable[[np.ndarray, Box], Any] | None = None
    """Puts the values of a box into the DataFrame or DataArray that `lrtc.complete` should get."""
    kind: str = ""
    """The format that it was read from, as the registry calls it."""
    name: str = ""
    """Of the variable, in a file with several."""
    others: list["Stored"] = field(default_factory=list)
    """The file's further variables. Each is completed by itself, and all are written together."""
    layer: Literal["uncertainty", "filled"] | None = None
    """On writing, that `values` are not the data, but float32 errors or a mask of the same shape.

    The layout, labels and georeference then apply. The packing, palette and no-data value do not.
    """


class Format(Protocol):
    """A module of this package, listed in `lrtc.io.registry`."""

    def read(self, path: Path, options: Options) -> Stored: ...

    def check(self, stored: Stored, path: Path, options: Options) -> list[Path]:
        """Refuse what `path` cannot hold, or give the files that writing it would make."""

    def write(self, stored: Stored, path: Path, options: Options) -> None:
        """Whole or not at all. A piecewise format takes `values[box] for box in blocks(values)`."""


def cannot_hold(stored: Stored) -> InputError:
    values = stored.values
    what = {None: "data", "filled": "masks", "uncertainty": "errors"}[stored.layer]
    return InputError(
        f"cannot hold {values.dtype} {what} of shape {values.shape}; write a .npy file"
    )


def choose_array(shapes: dict[str, tuple[int, ...]], wanted: str | None) -> str:
    """The named array, or the only one that is more than a number or a list."""
    listed = ", ".join(f"{name} {'x'.join(map(str, shape))}" for name, shape in shapes.items())
    if wanted is not None:
        if wanted not in shapes:
            raise InputError(f"it has no array of numbers called {wanted}, only: {listed}")
        return wanted
    large = [name for name, shape in shapes.items() if sum(side > 1 for side in shape) > 1]
    if len(candidates := large or list(shapes)) == 1:
        return candidates[0]
    if not candidates:
        raise InputError("it holds no array of numbers")
    raise InputError(
        f"it holds several arrays: {listed}; name one with --array, or --mask-array for a mask"
    )


def is_legend(colors: np.ndarray, used: int) -> bool:
    """Whether a palette (entries x RGB) names classes. One that shades a quantity is smooth."""
    colors = colors[: used + 1, :3].astype(float)
    steps = np.abs(np.diff(colors, axis=0)).max(axis=1)
    return bool((steps > colors.max() / 4).sum() > (steps > 0).sum() / 4)
