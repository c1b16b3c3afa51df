"""Where the table lies in a sheet of cells, which may also hold a title, units and notes."""

import re
from dataclasses import dataclass

import numpy as np

from lrtc.io.sheets.numbers import BLANK, NUMBER, TEXT, kinds_of
from picec.errors import InputError

MAX_CELLS = 50_000_000
NOTE = re.compile(r"[#*`]|(notes?|sources?|generated|exported|quelle)\b|[^:]*[^\W\d]: ", re.I)
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average)\W*", re.I)


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")


def as_cells(rows: list) -> np.ndarray:
    """Rows of any lengths as one array of objects, with None beyond their ends."""
    width = max(map(len, rows), default=0)
    check_cells(len(rows) * width)
    cells = np.full((len(rows), width), None, object)
    for line, row in zip(cells, rows, strict=True):
        line[: len(row)] = row
    return cells


@dataclass(frozen=True)
class Layout:
    kinds: np.ndarray
    """Of each cell of the sheet."""
    header: int | None
    rows: np.ndarray
    """Those that hold records."""
    numeric: np.ndarray
    """The columns that hold mostly numbers."""

    @classmethod
    def of(cls, cells: np.ndarray) -> "Layout":
        kinds = np.zeros(cells.shape, np.int8)
        for column, kind in zip(cells.T, kinds.T, strict=True):
            kind[:] = kinds_of(column)
        numbers, texts = ((kinds == kind).sum(axis=0) for kind in (NUMBER, TEXT))
        # The header, a title and a note are text in any column.
        likely = np.asarray((numbers > 0) & (numbers + 3 > texts))
        if not likely.any():
            return cls(kinds, None, np.arange(0), np.arange(0))
        header, start = _header(cells, kinds, likely)
        rows = _records(cells, kinds, likely, header, start)
        numbers, texts = ((kinds[rows] == kind).sum(axis=0) for kind in (NUMBER, TEXT))
        return cls(kinds, header, rows, np.flatnonzero(numbers > texts))


def _headings(kinds: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """Whether each row has text in most columns of numbers, and no number."""
    part = kinds[:, numeric]
    corner = (part[:, 0] == BLANK) & (part.shape[1] > 1)
    texts = (part == TEXT).sum(axis=1)
    return (2 * texts + corner > part.shape[1]) & (texts > 0) & ~(part == NUMBER).any(axis=1)


def _header(cells: np.ndarray, kinds: np.ndarray, numeric: np.ndarray) -> tuple[int | None, int]:
    """The row of names, if any, and the first row below the headings."""
    counted = (kinds[:, numeric] == NUMBER).any(axis=1)
    sizes = (kinds != BLANK).sum(axis=1)
    wide = 2 * sizes > np.quantile(sizes[counted], 0.75)
    # A few rows with numbers may be a preamble, such as a station's latitude and longitude.
    records = np.flatnonzero(counted & wide)
    end = records[min(4, (len(records) - 1) // 2)]
    headings = np.flatnonzero((_headings(kinds, numeric) & wide)[:end])
    if numeric.sum() == 1 and len(headings):
        # With one column of numbers, a later text is a remark in it unless it follows a blank row.
        headings = headings[(headings < records[0]) | (sizes[headings - 1] == 0)]
    if len(headings):
        block = headings[headings - np.arange(len(headings)) == headings[-1] - len(headings) + 1]
        named = (kinds[block] == TEXT).sum(axis=1)
        return int(block[-1 if named.max() == 1 else named.argmax()]), int(block[-1]) + 1
    first = int(records[0])
    if _names_are_numbers(cells, kinds, numeric, first):
        return first, first + 1
    # Rows above the first full one are records too, unless they hold one text alone.
    titles = np.flatnonzero(((sizes == 1) & (kinds == TEXT).any(axis=1))[:first])
    return None, int(titles.max(initial=-1)) + 1


def _names_are_numbers(cells: np.ndarray, kinds: np.ndarray, numeric: np.ndarray, row: int) -> bool:
    """Years, wavelengths or 0, 1, 2: they rise evenly, or stand beside text over numbers."""
    if (kinds[row, numeric] == TEXT).any():
        return True

    def steps(index: int) -> np.ndarray:
        names = cells[index, numeric & (kinds[index] == NUMBER)]
        texts = (re.sub(r"[^\d.-]", "", str(name).replace(",", ".")) for name in names)
        return np.diff([float(text) for text in texts if re.fullmatch(r"-?\d+\.?\d*", text)])

    def even(index: int) -> bool:
        found = steps(index)
        return len(found) > 0 and found.min() > 0 and np.ptp(found) <= 0.2 * found.min()

    own, below = steps(row), range(row + 1, min(row + 6, len(cells)))
    if len(own) < 2:
        return own.tolist() == [1] and not any(steps(index).tolist() == [1] for index in below)
    return even(row) and not any(even(index) and len(steps(index)) == len(own) for index in below)


def _records(
    cells: np.ndarray, kinds: np.ndarray, numeric: np.ndarray, header: int | None, start: int
) -> np.ndarray:
    """The rows from `start` on, less empty ones, further headings, notes and totals."""
    sizes = (kinds != BLANK).sum(axis=1)
    counted = (kinds[:, numeric] == NUMBER).any(axis=1)
    last = int(np.flatnonzero(counted)[-1])
    taken = (sizes > 0) & (np.arange(len(cells)) >= start)
    if np.count_nonzero((kinds != BLANK).any(axis=0)) == 1:
        taken[start:last] = True  # a lone column has no other way to show an empty cell
    for row in np.flatnonzero(taken & _headings(kinds, numeric)):
        repeated = header is not None and (cells[row] == cells[header]).all()
        if not repeated and row < last and not sizes[row - 1] and numeric.sum() > 1:
            raise InputError(f"a second table starts in row {row + 1}; give each its own file")
        taken[row] = not repeated and row < last and (kinds[row, ~numeric] != BLANK).any()
    apart = last + 1 + np.flatnonzero(sizes[last + 1 :] == 0).min(initial=len(cells))
    for row in np.flatnonzero(taken & ~counted & (sizes == 1)):
        place = int((kinds[row] != BLANK).argmax())
        text, label = str(cells[row, place]), str(cells[last, place])
        wordy = row > last and len(text.split()) > len(label.split()) + 2
        if kinds[row, place] == TEXT and (
            row > apart or numeric[place] or wordy or NOTE.match(text)
        ):
            taken[row] = False
    if header is not None and not counted[start] and not kinds[start, ~numeric].any():
        taken[start] &= "-" not in cells[start]  # units, of which there are none
    for row in np.flatnonzero(taken)[-3:]:
        labels = cells[row, kinds[row] == TEXT][:1]
        taken[row] = not any(SUMMARY.fullmatch(str(label).strip()) for label in labels)
    return np.flatnonzero(taken)
