"""Safe writing: a file appears whole or not at all."""

import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from picec.errors import InputError

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_unfinished: set[Path] = set()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _tidy_and_stop(number: int, _: object) -> None:
    # No exception is raised, since a library that calls back into Python may swallow it.
    for path in list(_unfinished):
        _remove(path)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextmanager
def tidy_stop() -> Iterator[None]:
    """A signal that would end the process first removes what any thread has half written."""
    main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in STOP_SIGNALS if main and signal.getsignal(each) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, _tidy_and_stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`, for a file or folder that does not outlast the block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
    with tidy_stop():
        _unfinished.add(partial)
        try:
            yield partial
        finally:
            _remove(partial)
            _unfinished.discard(partial)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """The name for a file that replaces `path` only if the block ends without an error."""
    with staging(path) as partial:
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """`atomic_path`, opened."""
    with atomic_path(path) as partial, partial.open("w+b") as file:
        yield file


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
