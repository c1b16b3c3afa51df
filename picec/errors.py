"""The error that bad input raises, and how commands report it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause."""


def at_least(section: str, settings: object, **least: float) -> None:
    for name, bound in least.items():
        value = getattr(settings, name)
        if value is not None and not value >= bound:
            raise InputError(f"{section}.{name} must be at least {bound}, not {value}")


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name `subject`, usually a file, in any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def describe(error: Exception) -> str:
    """The cause of `error` in one line."""
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if shortage := _memory_shortage(error):
        return shortage
    first, second, *_ = f"{str(error).strip()}\n".split("\n")
    return f"{first} {second.strip()}" if first.endswith(":") else first


def _memory_shortage(error: Exception) -> str | None:
    """By torch's words, since its classes cannot be imported here and do not cover every case."""
    if isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error):
        return "there is not enough memory for this input"
    if isinstance(error, RuntimeError) and "out of memory" in str(error):
        return "the GPU is out of memory; use a smaller batch or input, or the device cpu"
    return None


@contextmanager
def one_line_errors(*also: type[Exception]) -> Iterator[None]:
    """End the program with one line on stderr for errors that the user can mend."""
    expected: tuple[type[Exception], ...] = (InputError, OSError, *also)
    try:
        yield
    except expected as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        raise SystemExit(1) from None
    except (MemoryError, RuntimeError) as error:
        if not _memory_shortage(error):
            raise
        print(f"error: {describe(error)}", file=sys.stderr)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
