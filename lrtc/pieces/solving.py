"""Each piece solved by itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lrtc.pieces.lazy import Box, Values, inside, padded, sides, volume
from lrtc.pieces.plan import plan
from lrtc.problem.limits import MAX_ENTRIES
from picec.utils.progress import track

if TYPE_CHECKING:
    from lrtc.methods.result import Completion


@dataclass
class Patch:
    box: Box
    filled: np.ndarray
    result: "Completion"
    """Its `data` and `uncertainty` cover the box, and count only where `filled` is True."""


def patches(
    values: Values,
    missing: Values,
    solve: Callable[[np.ndarray, np.ndarray, Box], "Completion"],
    margins: Sequence[int],
    wanted: Values | None = None,
) -> Iterator[Patch]:
    """Fill the `wanted` entries, which are all `missing` ones by default.

    `solve` gets a window's values, its missing entries and its box, and answers in NumPy.
    """
    wanted = missing if wanted is None else wanted
    for piece in track(plan(wanted, margins), "pieces"):
        window = piece.window
        # Deep inside a large hole, the nearest observed entries are further away.
        while (gaps := missing[window]).all():
            wider = padded(window, [side // 2 + 1 for side in sides(window)], values.shape)
            if wider == window or volume(wider) > MAX_ENTRIES:
                break
            window = wider
        result, core = solve(values[window], gaps, window), inside(piece.core, window)
        errors = None if result.uncertainty is None else result.uncertainty[core]
        result = replace(result, data=result.data[core], uncertainty=errors)
        yield Patch(piece.core, wanted[piece.core], result)
