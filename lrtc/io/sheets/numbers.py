"""Numbers as people write them in cells."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from picec.errors import InputError

BLANK, MISSING, NUMBER, TEXT = range(4)
SPELLINGS = re.compile(
    r"#?n[./]?[adv]\.?|-?nan|null|none|nil|missing|unknown|no data|not available|k\.a\.|<na>|\\n"
    r"|[-?.\u2013\u2014]+|#(div/0|value|num|null)!|#n/a n/a",
    re.IGNORECASE,
)
"""The usual ways to write that a value is missing."""
WRITTEN = re.compile(
    r"(?P<sign>[-+\u2212(]?)(?P<prefix>[$€£¥]\s?|)(?P<late>[-\u2212]?)"
    r"(?P<digits>\d{1,3}(?:[\s'\u2019]\d{3})+(?:[.,]\d*)?|[\d.,]*\d[.,]?)(?P<power>[eE][-+]?\d+|)"
    r"(?P<suffix>\s?[%$€£°][CF]?|\s[^\W\d][\w/²³]{0,5}|)(?P<end>[-)]?)",
)
SHAPES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
"""The digits that each decimal mark allows, with the other mark between thousands."""
SAMPLE = 2000


def kind_of(cell: Any) -> int:
    if isinstance(cell, str):
        if not (text := cell.strip()):
            return BLANK
        if SPELLINGS.fullmatch(text):
            return MISSING
        return NUMBER if (match := _written(text)) and _marks(match) else TEXT
    return BLANK if cell is None else NUMBER if type(cell) in (int, float) else TEXT


def kinds_of(cells: np.ndarray) -> np.ndarray:
    """`kind_of` each cell of a column."""
    kinds = np.full(len(cells), NUMBER, np.int8)
    others = np.flatnonzero(np.isnan(_plain(cells, ",")))
    codes, distinct = pd.factorize(cells[others])
    kinds[others] = np.array([*map(kind_of, distinct), BLANK])[codes]
    return kinds


def _plain(cells: np.ndarray, decimal: str) -> np.ndarray:
    """The quick way, which is NaN for all but bare numbers. It reads a point as a decimal mark."""
    if decimal == ",":
        cells = np.array([x.replace(",", ".") if type(x) is str else x for x in cells], object)
    bare = np.array([type(cell) in (str, int, float) for cell in cells], bool)
    values = pd.to_numeric(np.where(bare, cells, np.nan), errors="coerce").astype(float)
    return np.where(np.isfinite(values), values, np.nan)


def _written(text: str) -> re.Match[str] | None:
    match = WRITTEN.fullmatch(text.strip())
    return match if match and (match["sign"] == "(") == (match["end"] == ")") else None


def _digits(match: re.Match[str]) -> str:
    return re.sub(r"[\s'\u2019]", "", match["digits"])


def _marks(match: re.Match[str]) -> str:
    """The decimal marks under which it is a number."""
    return "".join(mark for mark, shape in SHAPES.items() if shape.fullmatch(_digits(match)))


def sample_of(cells: np.ndarray) -> list[re.Match[str]]:
    """Some of a column's numbers, taken apart."""
    some = cells[:: 1 + len(cells) // SAMPLE]
    return [x for cell in some if isinstance(cell, str) and (x := _written(cell)) and _marks(x)]


def proven_mark(sample: list[re.Match[str]]) -> str | None:
    """The decimal mark, if some number can only be read with it."""
    proven = Counter(marks for match in sample if len(marks := _marks(match)) == 1)
    return proven.most_common(1)[0][0] if proven else None


def likely_mark(sample: list[re.Match[str]], name: str) -> str:
    """For numbers such as 1.234 alone. If all are like that, either reading gives the same fill."""
    marked = [match[0] for match in sample if re.search("[.,]", match["digits"])]
    if marked and len(marked) < len(sample):
        raise InputError(
            f"{marked[0]} in the column {name!r} may have a decimal mark or count thousands; "
            "give the mark with --decimal"
        )
    return "," if marked and "," in marked[0] else "."


@dataclass(frozen=True)
class Style:
    """How one column writes its numbers."""

    decimal: str = "."
    prefix: str = ""
    suffix: str = ""
    places: int | None = None
    """After the decimal mark. Without it, numbers are written to 12 significant digits."""

    @classmethod
    def of(cls, cells: np.ndarray, decimal: str) -> "Style":
        sample = sample_of(cells)
        units = Counter((match["prefix"], match["suffix"]) for match in sample)
        prefix, suffix = units.most_common(1)[0][0] if units else ("", "")
        places = [len(_digits(match).partition(decimal)[2]) for match in sample]
        places += [
            -int(Decimal(f"{cell:.15g}").as_tuple().exponent)
            for cell in cells[:: 1 + len(cells) // SAMPLE]
            if not isinstance(cell, str)
        ]
        free = any(match["power"] for match in sample) or not places
        return cls(decimal, prefix, suffix, None if free else max(0, *places))

    def read(self, cells: np.ndarray) -> np.ndarray:
        """Of cells that look like numbers. NaN for one in another unit."""
        values = _plain(cells, self.decimal)
        if self.decimal == ",":
            values[[type(cell) is str and "." in cell for cell in cells]] = np.nan
        for index in np.flatnonzero(np.isnan(values)):
            match = _written(str(cells[index]))
            unit = match and (match["prefix"] + match["suffix"]).strip()
            if match and unit in ("", (self.prefix + self.suffix).strip()):
                values[index] = self._value(match)
        return values

    def _value(self, match: re.Match[str]) -> float:
        if not (marks := _marks(match)):
            return np.nan
        decimal = self.decimal if self.decimal in marks else marks
        digits = _digits(match).replace(".,".replace(decimal, ""), "").replace(",", ".")
        negative = match["sign"] not in ("", "+") or match["late"] or match["end"]
        return float(digits + match["power"]) * (-1 if negative else 1)

    def rounded(self, value: float) -> float:
        """To the column's own precision."""
        return (float(f"{value:.12g}") if self.places is None else round(value, self.places)) + 0.0

    def text(self, value: float) -> str:
        size = abs(value := self.rounded(value))
        digits = f"{size:.12g}" if self.places is None else f"{size:.{self.places}f}"
        return f"{'-' * (value < 0)}{self.prefix}{digits.replace('.', self.decimal)}{self.suffix}"
