"""Arrays that are read box by box."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lrtc.problem.limits import check_size

Box = tuple[slice, ...]
"""One slice for each axis, with a start, a stop and no step."""

BLOCK_ENTRIES = 2**23


@dataclass(eq=False)
class Lazy:
    shape: tuple[int, ...]
    dtype: np.dtype
    read: Callable[[Box], np.ndarray]
    """The caller must not change what it gets."""
    order: tuple[int, ...] = ()
    """The axes from slowest to fastest in the file, if that is not their own order."""
    span: int | None = None
    """For a stream, which is read forwards along its slowest axis: how much of that it holds."""

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, box: Box) -> np.ndarray:
        return self.read(box)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        check_size(self.shape)
        order = storage_order(self)
        array = np.empty([self.shape[axis] for axis in order], dtype or self.dtype)
        array = array.transpose(np.argsort(order))
        for box in blocks(self):
            array[box] = self[box]
        return array


Values = np.ndarray | Lazy


def storage_order(values: Values) -> tuple[int, ...]:
    return getattr(values, "order", ()) or tuple(range(values.ndim))


def derived(like: Values, dtype: Any, read: Callable[[Box], np.ndarray]) -> Lazy:
    """An array that has the shape of `like`, and is best read in the same order."""
    return Lazy(like.shape, np.dtype(dtype), read, storage_order(like), getattr(like, "span", None))


def transposed(values: Values, axes: Sequence[int]) -> Lazy:
    back = np.argsort(axes).tolist()
    return Lazy(
        tuple(values.shape[axis] for axis in axes),
        values.dtype,
        lambda box: values[tuple(box[axis] for axis in back)].transpose(axes),
        tuple(back[axis] for axis in storage_order(values)),
        getattr(values, "span", None),
    )


def blocks(values: Values, order: Sequence[int] = (), entries: int = 0) -> Iterator[Box]:
    """Boxes that cover `values`, each one run of a file whose axes are in this `order`."""
    order, shape = order or storage_order(values), values.shape
    steps, room = {}, entries or BLOCK_ENTRIES
    for axis in reversed(order):
        steps[axis] = max(1, min(shape[axis], room))
        room //= shape[axis]
    for corner in product(*(range(0, shape[axis], steps[axis]) for axis in order)):
        starts = sorted(zip(order, corner, strict=True))
        yield tuple(slice(at, min(at + steps[axis], shape[axis])) for axis, at in starts)


def whole(shape: Sequence[int]) -> Box:
    return tuple(slice(0, side) for side in shape)


def sides(box: Box) -> tuple[int, ...]:
    return tuple(part.stop - part.start for part in box)


def volume(box: Box) -> int:
    return math.prod(sides(box))


def padded(box: Box, margins: Sequence[int], shape: Sequence[int]) -> Box:
    return tuple(
        slice(max(0, part.start - margin), min(side, part.stop + margin))
        for part, margin, side in zip(box, margins, shape, strict=True)
    )


def inside(box: Box, outer: Box) -> Box:
    """`box` as an index into an array that covers `outer`."""
    return tuple(
        slice(part.start - frame.start, part.stop - frame.start)
        for part, frame in zip(box, outer, strict=True)
    )


def unbroadcast(array: np.ndarray) -> np.ndarray:
    """With one entry along each axis that only repeats it."""
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]
