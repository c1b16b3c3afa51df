"""The shapes that completion takes."""

import math

from picec.errors import InputError

MAX_ENTRIES = 150_000_000
MAX_SLICE = 4096
"""For the bands and for a band's shorter side: each iteration decomposes matrices this wide."""


def check_size(shape: tuple[int, ...]) -> None:
    if len(shape) not in (2, 3) or 0 in shape:
        raise InputError(
            f"the data must be a matrix or height x width x bands, not of shape {shape}"
        )
    if math.prod(shape) > MAX_ENTRIES:
        raise InputError(f"the shape {shape} is past the limit of {MAX_ENTRIES:,} entries")
    if max((min(shape[:2]), *shape[2:])) > MAX_SLICE:
        raise InputError(
            f"the shape {shape} is past the limit of {MAX_SLICE} bands, or rows and columns"
        )
