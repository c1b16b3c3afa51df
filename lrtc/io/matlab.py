"""MATLAB's .mat: versions 4 to 7.3 are read, and version 5 is written."""

import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat, savemat, whosmat
from scipy.io.matlab import MatWriteError, matfile_version, varmats_from_mat
from scipy.sparse import csc_array, issparse

from lrtc.io.stored import Options, Stored, cannot_hold, choose_array
from lrtc.problem.limits import check_size
from picec.io.atomic import atomic_write

log = logging.getLogger(__name__)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CLASSES = {"double": "f8", "single": "f4", "logical": "?"} | {name: name for name in INTEGERS}
MAX_BYTES = 2**31
"""For one variable of version 5."""
HEADER_BYTES = 128
OBJECTS_OFFSET = 116
"""Where the header points to the nameless variable that holds the contents of objects."""
BYTE_ORDER = b"IM" if sys.byteorder == "little" else b"MI"


@dataclass
class Workspace:
    name: str
    others: dict[str, bytes] = field(default_factory=dict)
    """As version 5 stores them. Its own are copied and never decoded, so any type survives."""
    unread: list[str] = field(default_factory=list)

    def add(self, name: str, read: Callable[[], Any]) -> None:
        """Encodes what `read` gives now, so that any loss is known before the work."""
        try:
            self.others[name] = _encoded(name, read())[HEADER_BYTES:]
        except (TypeError, ValueError, MatWriteError):
            self.unread.append(name)


def _encoded(name: str, value: Any) -> bytes:
    savemat(file := BytesIO(), {name: value}, long_field_names=True)
    return file.getvalue()


def read(path: Path, options: Options) -> Stored:
    values, space = (_read_hdf5 if h5py.is_hdf5(path) else _read_classic)(path, options)
    values = values.toarray() if issparse(values) else values
    return Stored(values, space, ["other variables"] * bool(space.others or space.unread))


def _typed(values: Any, kind: str) -> Any:
    """MATLAB stores doubles that are whole numbers as small integers."""
    plain = kind in CLASSES and values.dtype.kind in "buif"
    return values.astype(CLASSES[kind], copy=False) if plain else values


def _read_classic(path: Path, options: Options) -> tuple[Any, Workspace]:
    listed = whosmat(path)
    shapes = {name: shape for name, shape, kind in listed if kind in CLASSES and name[0] != "_"}
    space, kinds = Workspace(choose_array(shapes, options.array)), {n: k for n, _, k in listed}
    check_size(shapes[space.name])

    def load(name: str) -> Any:
        if kinds[name] not in (*CLASSES, "char", "sparse"):
            raise TypeError(kinds[name])
        return _typed(loadmat(path, variable_names=[name])[name], kinds[name])

    with path.open("rb") as file:
        if matfile_version(file)[0] == 1 and file.read(HEADER_BYTES).endswith(BYTE_ORDER):
            for index, (name, alone) in enumerate(varmats_from_mat(file)):
                if name != space.name:  # SciPy gives all objects one name
                    space.others[name and f"{name} {index}"] = alone.getvalue()[HEADER_BYTES:]
        else:
            for name in kinds.keys() - {space.name}:
                space.add(name, partial(load, name))
    return load(space.name), space


def _read_hdf5(path: Path, options: Options) -> tuple[Any, Workspace]:
    with h5py.File(path) as file:
        items = {name: item for name, item in file.items() if not name.startswith("#")}
        shapes = {
            name: _shape(item)
            for name, item in items.items()
            if _class(item) in CLASSES and isinstance(item, h5py.Dataset)
        }
        space = Workspace(choose_array(shapes, options.array))
        check_size(shapes[space.name])
        for name, item in items.items():
            if name != space.name:
                space.add(name, partial(_decoded, item))
        return _numbers(items[space.name], _class(items[space.name])), space


def _class(item: Any) -> str:
    return np.bytes_(item.attrs.get("MATLAB_class", b"")).decode()


def _shape(item: Any) -> tuple[int, ...]:
    """Version 7.3 stores the axes in reverse, and an empty array as its shape."""
    return tuple(item[()].ravel().tolist()) if item.attrs.get("MATLAB_empty") else item.shape[::-1]


def _numbers(item: Any, kind: str) -> np.ndarray:
    values = item[()].T
    return values["real"] + 1j * values["imag"] if values.dtype.names else _typed(values, kind)


def _decoded(item: Any) -> Any:
    """A variable of version 7.3 as SciPy writes it. Objects raise a TypeError."""
    kind = _class(item)
    if isinstance(item, h5py.Group):
        return _struct(item) if kind == "struct" else _sparse(item, kind)
    if item.attrs.get("MATLAB_empty"):
        if kind == "struct" and 0 not in _shape(item):
            return {}
        empty = CLASSES | {"canonical empty": "f8", "char": "U1", "cell": "O"}
        if kind in empty and 0 in _shape(item):
            return np.empty(_shape(item), empty[kind])
    elif item.nbytes >= MAX_BYTES:
        raise ValueError("too large for version 5")
    elif kind in CLASSES:
        return _numbers(item, kind)
    elif kind == "char":
        return np.array([row.tobytes().decode("utf-16-le") for row in item[()].T.astype("<u2")])
    elif h5py.check_ref_dtype(item.dtype):
        cells = np.empty(_shape(item), object)
        for index, reference in np.ndenumerate(item[()].T):
            cells[index] = _decoded(item.file[reference])
        return cells
    raise TypeError(kind)


def _struct(group: Any) -> Any:
    names = [b"".join(name).decode() for name in group.attrs.get("MATLAB_fields", ())] or list(
        group
    )
    fields = {name: _decoded(group[name]) for name in names}
    if not names or _class(group[names[0]]):
        return fields
    # An array of structs has an array of references for each field.
    records = np.empty(fields[names[0]].shape, [(name, object) for name in names])
    for name, cells in fields.items():
        records[name] = cells
    return records


def _sparse(group: Any, kind: str) -> Any:
    if "MATLAB_sparse" not in group.attrs:
        raise TypeError(kind)
    shape = int(group.attrs["MATLAB_sparse"]), len(group["jc"]) - 1
    if "data" not in group:
        return csc_array(shape, dtype=CLASSES[kind])
    return csc_array((_numbers(group["data"], kind), group["ir"][()], group["jc"][()]), shape)


def _workspace(stored: Stored) -> Workspace:
    own = isinstance(stored.details, Workspace) and not stored.layer
    return stored.details if own else Workspace(stored.layer or "data")


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.nbytes >= MAX_BYTES:
        raise cannot_hold(stored)
    if unread := _workspace(stored).unread:
        log.warning("%s cannot keep the variables %s", path, ", ".join(sorted(unread)))
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    space = _workspace(stored)
    with atomic_write(path) as file:
        savemat(file, {space.name: stored.values})
        for name, variable in space.others.items():
            if not name:
                offset = file.tell()
                file.seek(OBJECTS_OFFSET)
                file.write(offset.to_bytes(8, sys.byteorder))
                file.seek(offset)
            file.write(variable)
