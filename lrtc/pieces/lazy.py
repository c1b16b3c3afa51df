"""Arrays that are read box by box."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from lrtc.problem.limits import check_size

Box = tuple[slice, ...]
"""One slice for each axis, with a start, a stop and no step."""

BLOCK_ENTRIES = 2**23
RUN_ENTRIES = 2**25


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
    grain: tuple[int, ...] = ()
    """The shape of the tiles that the file compresses one by one."""

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, box: Box) -> np.ndarray:
        return self.read(box)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        check_size(self.shape)
        order = storage_order(self)
        array = np.empty([self.shape[axis] for axis in order], dtype or self.dtype)
        array = array.transpose(np.argsort(order).tolist())
        for box in blocks(self):
            array[box] = self[box]
        return array


Values = np.ndarray | Lazy


def lazy(values: Values) -> Lazy:
    if isinstance(values, Lazy):
        return values
    order = np.argsort([-abs(stride) for stride in values.strides], kind="stable")
    return Lazy(values.shape, values.dtype, values.__getitem__, tuple(order.tolist()))


def storage_order(values: Values) -> tuple[int, ...]:
    return lazy(values).order or tuple(range(values.ndim))


def derived(like: Values, dtype: Any, read: Callable[[Box], np.ndarray]) -> Lazy:
    """An array that has the shape of `like`, and is best read in the same way."""
    return replace(lazy(like), dtype=np.dtype(dtype), read=read)


def transposed(values: Values, axes: Sequence[int]) -> Lazy:
    back, source = np.argsort(axes).tolist(), lazy(values)
    return replace(
        source,
        shape=tuple(source.shape[axis] for axis in axes),
        read=lambda box: source[tuple(box[axis] for axis in back)].transpose(axes),
        order=tuple(back[axis] for axis in storage_order(source)),
        grain=source.grain and tuple(source.grain[axis] for axis in axes),
    )


def cropped(values: Values, crop: Box) -> Lazy:
    return replace(lazy(values), shape=sides(crop), read=lambda box: values[shifted(box, crop)])


def flipped(values: Values, axes: Sequence[int]) -> Lazy:
    def read(box: Box) -> np.ndarray:
        mirrored = tuple(
            slice(side - part.stop, side - part.start) if axis in axes else part
            for axis, (part, side) in enumerate(zip(box, values.shape, strict=True))
        )
        return np.flip(values[mirrored], tuple(axes))

    return derived(values, values.dtype, read)


def reshaped(values: Values, shape: Sequence[int]) -> Lazy:
    """With axes of length 1 added or removed."""
    old, new = ([at for at, side in enumerate(s) if side > 1] for s in (values.shape, shape))
    places = dict(zip(old, new, strict=True))

    def read(box: Box) -> np.ndarray:
        own = tuple(box[places[at]] if at in places else slice(0, 1) for at in range(values.ndim))
        return values[own].reshape(sides(box))

    order = [places[axis] for axis in storage_order(values) if axis in places]
    order += [axis for axis in range(len(shape)) if axis not in order]
    source, grain = lazy(values), [1] * len(shape)
    for at in places if source.grain else ():
        grain[places[at]] = source.grain[at]
    return Lazy(tuple(shape), values.dtype, read, tuple(order), source.span, tuple(grain))


def broadcast(values: Values, like: Values) -> Lazy:
    """Repeated along its axes of length 1, to the shape of `like`."""

    def read(box: Box) -> np.ndarray:
        own = (
            part if side > 1 else slice(0, 1) for part, side in zip(box, values.shape, strict=True)
        )
        return np.broadcast_to(values[tuple(own)], sides(box))

    return derived(like, values.dtype, read)


def mapped(values: Values, dtype: Any, function: Callable[[np.ndarray], np.ndarray]) -> Lazy:
    """With `function` applied to each entry."""
    return derived(values, dtype, lambda box: function(values[box]))


def frames(values: Values) -> Iterator[np.ndarray]:
    """Along the last axis, one by one."""
    rest = values.shape[:-1]
    for box in blocks(
        values, (values.ndim - 1, *range(len(rest))), max(math.prod(rest), RUN_ENTRIES)
    ):
        yield from np.moveaxis(values[box], -1, 0)


def blocks(values: Values, order: Sequence[int] = (), entries: int = 0) -> Iterator[Box]:
    """Boxes that cover `values`. With an `order` of the axes, each is one run of such a file."""
    shape = values.shape
    steps = list((not order and lazy(values).grain) or [1] * len(shape))
    order, room = order or storage_order(values), (entries or BLOCK_ENTRIES) // math.prod(steps)
    for axis in reversed(order):
        count = -(-shape[axis] // steps[axis])
        steps[axis] *= max(1, min(count, room))
        room //= count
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


def profile(mask: np.ndarray, axis: int) -> np.ndarray:
    """The places along `axis` at which `mask` holds anything."""
    reduced, order = unbroadcast(mask), storage_order(mask)
    # The slower axes go first, since NumPy crawls along a short last one.
    for slower in order[: order.index(axis)]:
        if reduced.shape[slower] > 1:
            reduced = np.asarray(reduced.any(axis=slower, keepdims=True))
    others = tuple(set(range(mask.ndim)) - {axis})
    return np.flatnonzero(np.broadcast_to(reduced.any(axis=others), mask.shape[axis]))


def bounds(mask: np.ndarray) -> Box | None:
    """The smallest box that holds all of `mask`."""
    box = list(whole(mask.shape))
    for axis in storage_order(mask):
        if mask.shape[axis] > 1 or mask.size == 1:
            if not len(places := profile(mask[tuple(box)], axis)):
                return None
            box[axis] = slice(int(places[0]), int(places[-1]) + 1)
    return tuple(box)


def shifted(box: Box, outer: Box) -> Box:
    """The inverse of `inside`."""
    return tuple(
        slice(part.start + frame.start, part.stop + frame.start)
        for part, frame in zip(box, outer, strict=True)
    )
