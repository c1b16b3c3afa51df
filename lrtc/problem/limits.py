"""The shapes that completion takes."""

import math

from picec.errors import InputError

MAX_ENTRIES = 500_000_000
"""For data that is held in memory at once."""
MAX_BANDS = 100_000
IN_MEMORY_ENTRIES = 100_000_000
"""The command works on more than this piece by piece."""
MAX_FILE_ENTRIES = 10**13
"""For files that are read and written piece by piece."""
MAX_WHOLE_ENTRIES = 150_000_000
"""For methods that hold a dozen copies of the whole tensor. `auto` works in tiles."""
MAX_WHOLE_SLICE = 4096
"""For their bands and a band's shorter side: each iteration decomposes matrices this wide."""


def check_size(shape: tuple[int, ...], in_pieces: bool = False) -> None:
    if len(shape) not in (2, 3, 4) or 0 in shape:
        raise InputError(
            "the data must be a matrix, height x width x bands, or that with channels, "
            f"not of shape {shape}"
        )
    if math.prod(shape) > (most := MAX_FILE_ENTRIES if in_pieces else MAX_ENTRIES):
        raise InputError(f"the shape {shape} is past the limit of {most:,} entries")
    if math.prod(shape[2:]) > MAX_BANDS and not in_pieces:
        raise InputError(f"the shape {shape} is past the limit of {MAX_BANDS:,} bands")


def check_whole_size(shape: tuple[int, ...]) -> None:
    widest = max(min(shape[:2]), math.prod(shape[2:]))
    if math.prod(shape) > MAX_WHOLE_ENTRIES or widest > MAX_WHOLE_SLICE:
        raise InputError(
            f"the shape {shape} is past this method's limit of {MAX_WHOLE_ENTRIES:,} entries and "
            f"{MAX_WHOLE_SLICE} bands, or rows and columns; auto takes more"
        )
