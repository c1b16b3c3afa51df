"""Progress bars, which only a caller who asks for them sees."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_shown = ContextVar("shown", default=False)


@contextmanager
def showing_progress(shown: bool) -> Iterator[None]:
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


def track(items: Iterable[T], what: str) -> Iterable[T]:
    """`items`, with a bar at a terminal once they take more than a moment."""
    return tqdm(items, what, leave=False, delay=0.5, disable=None) if _shown.get() else items
