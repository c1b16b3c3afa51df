"""Progress, which only a caller who asks for it sees: bars at a terminal, and lines in a log."""

import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

SECONDS_BETWEEN_LINES = 30


class _Log:
    """One clock for all loops, so that a run of many short ones is heard from too."""

    def __init__(self) -> None:
        self.started = self.written = monotonic()
        self.loops: dict[object, str] = {}

    def follow(self, items: Iterable[T], what: str) -> Iterator[T]:
        total = f" of {len(items):,}" if isinstance(items, Sized) else ""
        loop = object()
        try:
            for number, item in enumerate(items, 1):
                self.loops[loop] = f"{what} {number:,}{total}"
                if (now := monotonic()) - self.written >= SECONDS_BETWEEN_LINES:
                    self.written, elapsed = now, tqdm.format_interval(now - self.started)
                    print(f"[{elapsed}]", ", ".join(self.loops.values()), file=sys.stderr)
                yield item
        finally:
            self.loops.pop(loop, None)


_log: ContextVar[_Log | None] = ContextVar("log", default=None)


@contextmanager
def showing_progress(shown: bool) -> Iterator[None]:
    token = _log.set((_log.get() or _Log()) if shown else None)
    try:
        yield
    finally:
        _log.reset(token)


def track(items: Iterable[T], what: str) -> Iterable[T]:
    """`items`, with a bar at a terminal once they take more than a moment, or else a rare line."""
    if (log := _log.get()) is None:
        return items
    if sys.stderr.isatty():
        return tqdm(items, what, leave=False, delay=0.5)
    return log.follow(items, what)
