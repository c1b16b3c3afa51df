"""Users' tensor files. Nothing here imports torch, and each format loads only when it is used."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from lrtc.io.image import Single
from lrtc.io.registry import format_of, kind_of
from lrtc.io.stored import Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError, about, describe
from picec.io.atomic import check_output
from picec.io.mask_reading import as_hole
from picec.io.reading import holds_frames, read_mask
from picec.utils.arrays import as_array

__all__ = ["Options", "Stored", "check_writable", "read_tensor", "read_tensor_mask", "write_tensor"]

log = logging.getLogger(__name__)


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


def read_tensor(path: Path, options: Options | None = None) -> Stored:
    path.stat()
    kind = kind_of(path)
    with _decoding(path):
        if kind == "image" and holds_frames(path):
            kind = "video"
        stored = format_of(kind).read(path, options or Options())
        for variable in (stored, *stored.others):
            variable.values = np.asarray(variable.values)
            check_size(as_array(variable.values).shape)
    return stored


def read_tensor_mask(path: Path, options: Options | None = None) -> np.ndarray:
    """Boolean, True where the file is white. Colour pictures and videos count as grey."""
    stored, kind = read_tensor(path, options), kind_of(path)
    if isinstance(stored.details, Single):
        return read_mask(path)
    values = stored.values
    if values.ndim == 4 and kind in ("folder", "image", "video", "yuv"):
        values = values[:, :, 0] if kind == "yuv" else values[:, :, :3].max(axis=2)
    return as_hole(values)


def check_writable(
    stored: Stored, path: Path, options: Options, *inputs: Path, overwrite: bool
) -> None:
    """Before the work is done, refuse an output that cannot hold the result, or must be kept."""
    kind = kind_of(path)
    if options.crf is not None and kind != "video":
        raise InputError(f"--crf is for writing video, and {path} is not one")
    with about(path):
        targets = format_of(kind).check(stored, path, options)
    for target in targets:
        check_output(target, *inputs, *stored.companions, overwrite=overwrite)
    if stored.extras and type(stored.details).__module__ != f"{__name__}.{kind}":
        log.warning("%s cannot keep the %s", path, " and ".join(stored.extras))


def write_tensor(stored: Stored, path: Path, options: Options | None = None) -> None:
    format_of(kind_of(path)).write(stored, path, options or Options())
