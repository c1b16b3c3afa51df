"""NumPy's .npy."""

from pathlib import Path

import numpy as np

from lrtc.io.stored import Options, Stored
from lrtc.problem.limits import check_size
from picec.errors import InputError
from picec.io.atomic import atomic_write


def read(path: Path, options: Options) -> Stored:
    try:
        # Mapped first, so that the header's shape is checked before memory is spent on it.
        mapped = np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise InputError("it is truncated, or not a NumPy array of numbers") from error
    check_size(mapped.shape)
    return Stored(np.array(mapped))


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    with atomic_write(path) as file:
        np.save(file, stored.values)
