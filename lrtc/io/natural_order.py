"""File names in the order that their numbers mean: 2 before 10."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path


def naturally_sorted(paths: Iterable[Path]) -> list[Path]:
    """Digits after a dot are a fraction in 0.25, 0.5, 0.75 and a count in 1.9, 1.10, 1.11."""
    paths = sorted(paths)
    number = r"(\d+(?:\.\d+)?)" if _has_fractions([path.stem for path in paths]) else r"(\d+)"

    def key(path: Path) -> list[str | float]:
        pieces = re.split(number, path.stem.casefold())
        return [_number(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    return sorted(paths, key=key)


def _number(text: str) -> float:
    return float(text) if "." in text else int(text)  # a timestamp has more digits than a float


def _has_fractions(names: list[str]) -> bool:
    """Whichever reading gives the more even steps."""
    if any(re.search(r"\d\.\d+\.\d", name) for name in names):
        return False
    groups: dict[str, set[str]] = defaultdict(set)
    for name in names:
        for match in re.finditer(r"(?<=\d\.)\d+", name):
            groups[name[: match.start()]].add(match[0])

    def unevenness(read: Callable[[str], float]) -> float:
        runs = (sorted(map(read, group)) for group in groups.values())
        steps = [later - earlier for run in runs for earlier, later in pairwise(run)] or [1]
        return round(max(steps) / min(steps), 6) if min(steps) else math.inf

    fractions, counts = unevenness(lambda digits: float(f".{digits}")), unevenness(int)
    if fractions == counts:  # nobody writes 1.10 beside 1.9 for a fraction
        return not any(
            re.fullmatch(r"\d+0", digits) for group in groups.values() for digits in group
        )
    return fractions < counts
