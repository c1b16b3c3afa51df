"""Safe writing: a file appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from picec.errors import InputError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a sibling of `path` that replaces it only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
    try:
        with partial.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def check_output(path: Path, *inputs: Path, overwrite: bool) -> None:
    """Refuse an output that cannot be made, is among the `inputs`, or exists and must be kept."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path} cannot be written: {folder} is not a writable folder")
    if not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input; choose another output")
    if not overwrite:
        raise InputError(f"{path} exists; pass --overwrite to replace it")
