"""MATLAB's .mat: versions 4 to 7.3 are read, and version 5 is written."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat, savemat, whosmat
from scipy.sparse import issparse

from lrtc.io.stored import Options, Stored, cannot_hold, choose_array
from lrtc.problem.limits import check_size
from picec.io.atomic import atomic_write

log = logging.getLogger(__name__)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CLASSES = {"double": "f8", "single": "f4", "logical": "?"} | {name: name for name in INTEGERS}
MAX_BYTES = 2**31
"""For one variable of version 5."""


@dataclass
class Workspace:
    name: str
    variables: dict[str, Any]
    unread: list[str]


def read(path: Path, options: Options) -> Stored:
    space = (_read_hdf5 if h5py.is_hdf5(path) else _read_classic)(path, options)
    others = ["other variables"] * (len(space.variables) + len(space.unread) > 1)
    return Stored(space.variables[space.name], space, others)


def _typed(values: Any, kind: str) -> Any:
    """MATLAB stores doubles that are whole numbers as small integers."""
    plain = kind in CLASSES and not issparse(values) and values.dtype.kind in "buif"
    return values.astype(CLASSES[kind], copy=False) if plain else values


def _read_classic(path: Path, options: Options) -> Workspace:
    listed = whosmat(path)
    shapes = {name: shape for name, shape, kind in listed if kind in CLASSES}
    chosen = choose_array(shapes, options.array)
    check_size(shapes[chosen])
    loaded = loadmat(path)
    # Objects such as tables and strings live in a hidden workspace that SciPy cannot write.
    unread = [name for name, _, kind in listed if kind in ("opaque", "function") or name[0] == "_"]
    variables = {name: _typed(loaded[name], kind) for name, _, kind in listed if name not in unread}
    if issparse(variables[chosen]):
        variables[chosen] = variables[chosen].toarray()
    return Workspace(chosen, variables, unread)


def _read_hdf5(path: Path, options: Options) -> Workspace:
    """Version 7.3 stores the axes in reverse."""
    with h5py.File(path) as file:
        kinds = {
            name: np.bytes_(item.attrs.get("MATLAB_class", b"")).decode()
            for name, item in file.items()
            if not name.startswith("#")
        }
        shapes = {
            name: file[name].shape[::-1]
            for name, kind in kinds.items()
            if kind in CLASSES and isinstance(file[name], h5py.Dataset)
        }
        chosen = choose_array(shapes, options.array)
        check_size(shapes[chosen])
        variables = {name: _typed(file[name][()].T, kinds[name]) for name in shapes}
    return Workspace(chosen, variables, [name for name in kinds if name not in shapes])


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.nbytes >= MAX_BYTES:
        raise cannot_hold(stored)
    if isinstance(stored.details, Workspace) and stored.details.unread:
        log.warning("%s cannot keep the variables %s", path, ", ".join(stored.details.unread))
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    space = stored.details if isinstance(stored.details, Workspace) else Workspace("data", {}, [])
    with atomic_write(path) as file:
        savemat(file, space.variables | {space.name: stored.values}, long_field_names=True)
