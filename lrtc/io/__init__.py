"""Users' tensor files. Nothing here imports torch, and each format loads only when it is used."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from lrtc.io.registry import KINDS, format_of, kind_of
from lrtc.io.stored import Options, Stored
from lrtc.pieces.lazy import Box, Lazy, Values, mapped
from lrtc.problem import limits
from picec.errors import InputError, about, describe
from picec.io.reading import holds_frames
from picec.utils.arrays import as_array

__all__ = ["Options", "Stored", "check_writable", "open_tensor", "read_tensor", "write_tensor"]

log = logging.getLogger(__name__)

PLACES = ("affine", "georeference", "map info")


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # each library has errors of its own for a damaged file
        if isinstance(error, PermissionError | MemoryError):
            raise
        raise InputError(f"{path} is damaged or of another format: {describe(error)}") from error


def _settled(values: Values, path: Path, most: float) -> Values:
    """In memory if it has at most so many entries, or else with errors that name the file."""
    if not isinstance(values, Lazy) or math.prod(values.shape) <= most:
        return np.asarray(values)

    def read(box: Box) -> np.ndarray:
        with _decoding(path):
            return values[box]

    return replace(values, read=read)


def _open(path: Path, options: Options | None, most: float) -> Stored:
    path.stat()
    kind = kind_of(path)
    with _decoding(path):
        if kind == "image" and holds_frames(path):
            kind = "video"
        stored = format_of(kind).read(path, options or Options())
        stored.kind = kind
        for variable in (stored, *stored.others):
            as_array(np.empty(0, variable.values.dtype))
            limits.check_size(variable.values.shape, in_pieces=math.isfinite(most))
            variable.values = _settled(variable.values, path, most)
            if variable.missing is not None:
                variable.missing = _settled(variable.missing, path, most)
    return stored


def read_tensor(path: Path, options: Options | None = None) -> Stored:
    """With its values in memory."""
    return _open(path, options, math.inf)


def open_tensor(path: Path, options: Options | None = None) -> Stored:
    """With `Lazy` values, if they are many and the format can be read piece by piece."""
    return _open(path, options, limits.IN_MEMORY_ENTRIES)


def _prepared(stored: Stored, kind: str) -> Stored:
    """As the format's module takes it."""
    values, form = stored.values, KINDS[kind]
    if stored.layer == "filled" and form.true is not True:
        values = mapped(values, np.uint8, lambda filled: filled * np.uint8(form.true))
    values = values if form.piecewise else np.asarray(values)
    return replace(stored, values=values, others=[_prepared(each, kind) for each in stored.others])


def check_writable(stored: Stored, path: Path, options: Options) -> list[Path]:
    """Refuse an output that cannot hold `stored`, or give the files that writing it would make."""
    kind = kind_of(path)
    with about(path):
        if stored.others and not KINDS[kind].several:
            names = ", ".join(variable.name for variable in (stored, *stored.others))
            raise InputError(f"it holds one array, and there are {names}; name one with --array")
        targets = format_of(kind).check(_prepared(stored, kind), path, options)
    if kind != stored.kind and (lost := _lost(stored, kind)):
        log.warning("%s cannot keep the %s", path, " and ".join(lost))
    return targets


def _lost(stored: Stored, kind: str) -> list[str]:
    """In another format than its own. A layer has only its place to lose."""
    on_a_map = kind == "tiff" and stored.grid and len(stored.grid.shape) == 2
    return [
        extra for extra in stored.extras if (not on_a_map if extra in PLACES else not stored.layer)
    ]


def write_tensor(stored: Stored, path: Path, options: Options | None = None) -> None:
    kind = kind_of(path)
    format_of(kind).write(_prepared(stored, kind), path, options or Options())
