"""The pictures of an evaluation and their holes, all a function of the seed."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from picec.data.crops import view
from picec.data.split import find_photos, split_photos
from picec.errors import InputError
from picec.evaluation.settings import Evaluation, Masks
from picec.io.reading import find_images, read_mask, read_rgb
from picec.masks import Squares, Strokes, resize_hole
from picec.utils.arrays import to_bytes, to_unit

SQUARE, IRREGULAR = "square", "irregular"


@dataclass
class Condition:
    """One row of a table."""

    kind: str
    label: str
    extent: float
    """Its place on a curve: a square's side, or a bin's middle in per cent."""
    hole: Callable[[int], np.ndarray]
    """For each picture's number."""

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.label}"


@dataclass
class Sample:
    name: str
    """The condition's and the picture's, as a relative path without a suffix."""
    truth: np.ndarray
    """RGB bytes."""
    hole: np.ndarray
    given: np.ndarray
    """`truth`, with the noise if there is any."""

    @property
    def damaged(self) -> np.ndarray:
        return self.given * ~self.hole[..., None]


def sources(settings: Evaluation) -> list[tuple[Path, int]]:
    """Each picture's file, and which of its views it is."""
    data = settings.data
    photos = find_photos(data)
    if (part := settings.chosen_part) != "all":
        photos = getattr(split_photos(photos, data), part)
    if not photos:
        raise InputError(f"data.split={data.split} leaves no {part} photos; try part=all")
    return [(path, which) for path in photos for which in range(data.views)][: settings.limit]


def picture(path: Path, which: int, settings: Evaluation) -> np.ndarray:
    size = settings.data.size
    return to_bytes(view(read_rgb(path, 4 * size), which, settings.data.views, size))


def case(truth: np.ndarray, number: int, condition: Condition, settings: Evaluation) -> Sample:
    noise = np.random.default_rng([settings.seed, number]).normal(
        0, settings.noise / 255, truth.shape
    )
    return Sample(
        f"{condition.name}/{number:05}",
        truth,
        condition.hole(number),
        to_bytes(to_unit(truth) + noise),
    )


def conditions(masks: Masks, size: int, seed: int) -> list[Condition]:
    files = find_images(Path(masks.root).expanduser()) if masks.root and masks.bins else []

    def from_file(path: Path) -> np.ndarray:
        return resize_hole(read_mask(path) != masks.invert, size)

    def square(side: int) -> Condition:
        source = Squares([side / 256] * 2)
        return Condition(
            SQUARE, str(side), side, lambda n: source(size, np.random.default_rng([seed, side, n]))
        )

    shares = {path: from_file(path).mean() for path in files}

    def irregular(low: float, high: float) -> Condition:
        fitting = [path for path, share in shares.items() if low < share <= high]
        if files and not fitting:
            raise InputError(
                f"no mask in {masks.root} hides {low:.0%} to {high:.0%}; change masks.bins"
            )
        order = np.random.default_rng(seed).permutation(len(fitting))

        def hole(number: int) -> np.ndarray:
            if files:
                return from_file(fitting[order[number % len(order)]])
            rng = np.random.default_rng([seed, round(1000 * low), number])
            for _ in range(1000):
                if low < (drawn := Strokes(coverage=(low, high))(size, rng)).mean() <= high:
                    return drawn
            raise InputError(f"the bin from {low:g} to {high:g} is too narrow for brush strokes")

        return Condition(IRREGULAR, f"{100 * low:g}-{100 * high:g}", 50 * (low + high), hole)

    return [*map(square, masks.squares), *(irregular(*ends) for ends in pairwise(masks.bins))]
