"""Which module reads and writes a path."""

from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import cast

from lrtc.extras import needing_science
from lrtc.io.stored import Format
from picec.errors import InputError
from picec.io.reading import SUFFIXES


@dataclass(frozen=True)
class Kind:
    endings: tuple[str, ...]
    piecewise: bool = False
    """Its `check` and `write` take `Lazy` values. The others get a NumPy array."""
    several: bool = False
    """It writes `Stored.others` too."""
    extra: bool = False
    """It needs the extra `science`."""
    true: bool | int = 1
    """How it holds a mask's True."""


VIDEO = ".apng .avi .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ts .webm .wmv .y4m"
KINDS = {
    "npy": Kind((".npy",), piecewise=True, true=True),
    "npz": Kind((".npz",), true=True),
    "matlab": Kind((".mat",), true=True),
    "nifti": Kind((".nii", ".nii.gz")),
    "netcdf": Kind((".nc", ".nc4", ".cdf"), piecewise=True, several=True, extra=True),
    "table": Kind(
        (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"), several=True, extra=True
    ),
    "envi": Kind((".hdr", ".img", ".dat", ".raw", ".bil", ".bip", ".bsq"), piecewise=True),
    "tiff": Kind((".tif", ".tiff"), piecewise=True),
    "yuv": Kind((".yuv",), piecewise=True, true=255),
    "video": Kind(tuple(VIDEO.split()), piecewise=True, true=255),
    "image": Kind(tuple(SUFFIXES), true=255),
    "folder": Kind((), piecewise=True, true=255),
}
KNOWN = (
    ".npy, .npz, .mat, NIfTI, NetCDF, ENVI, TIFF, CSV, Excel, an image, a video, .yuv or a folder"
)


def kind_of(path: Path) -> str:
    if path.is_dir():
        return "folder"
    for name, kind in KINDS.items():
        if path.name.lower().endswith(kind.endings):
            return name
    if not path.suffix:
        return "envi" if path.is_file() else "folder"
    raise InputError(f"{path}: expected {KNOWN}")


def format_of(kind: str) -> Format:
    with needing_science() if KINDS[kind].extra else nullcontext():
        return cast(Format, import_module(f"lrtc.io.{kind}"))
