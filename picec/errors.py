"""The error that bad input raises, and how commands report it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause."""


@contextmanager
def one_line_errors(*also: type[Exception]) -> Iterator[None]:
    """End the program with one line on stderr for errors that the user can mend."""
    try:
        yield
    except (InputError, OSError, *also) as error:
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, OSError) and error.filename and error.strerror:
            cause = f"{error.filename}: {error.strerror}"
        print(f"error: {cause}", file=sys.stderr)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
