"""Work on the pictures of a batch side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch

ResultT = TypeVar("ResultT")


def thread_map(work: Callable[..., ResultT], *arguments: Sequence[Any]) -> list[ResultT]:
    """`map`, on as many threads as torch may use. OpenCV and NumPy release the GIL."""
    if (threads := min(torch.get_num_threads(), len(arguments[0]))) < 2:
        return list(map(work, *arguments))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, *arguments))
