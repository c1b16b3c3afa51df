"""The trials of one sitting, balanced over methods, holes and sides."""

import math
import random
from collections.abc import Collection, Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from picec.errors import InputError
from picec.evaluation.layout import ORIGINALS, kept_results

SINGLE, PAIR = "single", "pair"
"""The paper calls "is this real" 2AFC, and "which of these two is real" JND."""
REAL = "(real photos)"

Cell = tuple[str, str]
"""A method and a kind of holes."""


class Trial(NamedTuple):
    test: str
    method: str
    holes: str
    pictures: list[str]
    """Within the evaluation's folder, which may be moved."""
    fooling: int
    """The answer that takes the tested picture for real: 1 for yes, or its place in a pair."""


class Deck:
    """The photos of an evaluation for which every method has a result at every kind of holes."""

    def __init__(self, evaluation: Path) -> None:
        results = {cell: paths for cell, paths in kept_results(evaluation).items() if paths}
        if not results:
            raise InputError(f"{evaluation} holds no results of picec-evaluate")
        self.folders = {
            cell: paths[0].parent.relative_to(evaluation) for cell, paths in results.items()
        }
        groups = [(evaluation / ORIGINALS).glob("*"), *results.values()]
        self.photos = sorted(set.intersection(*({path.name for path in each} for each in groups)))
        if len(self.photos) < 2:
            raise InputError(f"a study needs 2 photos or more; {evaluation} has {len(self.photos)}")

    @property
    def most_trials(self) -> int:
        """In each test. A photo that came twice would give itself away."""
        return len(self.photos) // 2

    def draw(self, trials: int, rng: random.Random) -> list[Trial]:
        """So many `trials` of each test. Half of the single pictures are real."""
        photos = iter(rng.sample(self.photos, 2 * trials))
        singles = [
            Trial(SINGLE, REAL, "", [Path(ORIGINALS, photo).as_posix()], 1)
            for photo in islice(photos, trials // 2)
        ]
        for cell in islice(_in_turn(self.folders, rng), trials - len(singles)):
            fake = self.folders[cell] / next(photos)
            singles.append(Trial(SINGLE, *cell, [fake.as_posix()], 1))
        pairs, cells = [], sorted(islice(_in_turn(self.folders, rng), trials))
        # Sorted, so that sides alternate within each method and cell too.
        for side, cell, photo in zip(count(rng.randrange(2)), cells, photos):
            pictures = [Path(ORIGINALS, photo).as_posix()]
            pictures.insert(side % 2, (self.folders[cell] / photo).as_posix())
            pairs.append(Trial(PAIR, *cell, pictures, side % 2))
        return rng.sample(singles, trials) + rng.sample(pairs, trials)


def _in_turn(cells: Collection[Cell], rng: random.Random) -> Iterator[Cell]:
    """Along the diagonals of the table of cells, so that any start of it is balanced both ways."""
    methods, holes = (
        rng.sample(sorted(names), len(names)) for names in map(set, zip(*cells, strict=True))
    )
    diagonal = math.lcm(len(methods), len(holes))
    for at in count():
        cell = methods[at % len(methods)], holes[(at + at // diagonal) % len(holes)]
        if cell in cells:
            yield cell
