"""Users' tensor files. Nothing here imports torch, and each format loads only when it is used."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np

from lrtc.io.image import Single
from lrtc.io.stored import Format, Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError, about, describe
from picec.io.atomic import check_output
from picec.io.mask_reading import as_hole
from picec.io.reading import SUFFIXES, holds_frames, read_mask
from picec.utils.arrays import as_array

__all__ = ["Options", "Stored", "check_writable", "read_tensor", "read_tensor_mask", "write_tensor"]

log = logging.getLogger(__name__)

ENDINGS = {
    "npy": (".npy",),
    "npz": (".npz",),
    "matlab": (".mat",),
    "nifti": (".nii", ".nii.gz"),
    "envi": (".hdr", ".img", ".dat", ".raw", ".bil", ".bip", ".bsq"),
    "tiff": (".tif", ".tiff"),
    "yuv": (".yuv",),
    "video": (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv", ".y4m"),
    "image": tuple(SUFFIXES),
}


def _kind(path: Path) -> str:
    if path.is_dir():
        return "folder"
    for kind, endings in ENDINGS.items():
        if path.name.lower().endswith(endings):
            return kind
    if not path.suffix:
        return "envi" if path.is_file() else "folder"
    raise InputError(
        f"{path}: expected .npy, .npz, .mat, NIfTI, ENVI, TIFF, an image, a video, .yuv or a folder"
    )


def _format(kind: str) -> Format:
    return cast(Format, import_module(f"{__name__}.{kind}"))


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
    kind = _kind(path)
    with _decoding(path):
        if kind == "image" and holds_frames(path):
            kind = "video"
        stored = _format(kind).read(path, options or Options())
        check_size(as_array(stored.values).shape)
    return stored


def read_tensor_mask(path: Path, options: Options | None = None) -> np.ndarray:
    """Boolean, True where the file is white. Colour pictures and videos count as grey."""
    stored, kind = read_tensor(path, options), _kind(path)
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
    kind = _kind(path)
    if options.crf is not None and kind != "video":
        raise InputError(f"--crf is for writing video, and {path} is not one")
    with about(path):
        targets = _format(kind).check(stored, path, options)
    for target in targets:
        check_output(target, *inputs, *stored.companions, overwrite=overwrite)
    if stored.extras and type(stored.details).__module__ != f"{__name__}.{kind}":
        log.warning("%s cannot keep the %s", path, " and ".join(stored.extras))


def write_tensor(stored: Stored, path: Path, options: Options | None = None) -> None:
    _format(_kind(path)).write(stored, path, options or Options())
