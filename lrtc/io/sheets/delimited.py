"""CSV and its relatives. Only the text of a changed cell is rewritten."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from lrtc.io.sheets.layout import as_cells, check_cells
from picec.errors import InputError
from picec.io.atomic import atomic_write

MAX_BYTES = 1_000_000_000
DELIMITERS = "\t;|,"
"""Of those that fit equally well, the first wins: a comma may be a decimal mark."""
BYTES = {"encoding": "utf-8", "errors": "surrogateescape"}
"""Text in any other code page passes through as it is."""


@dataclass(frozen=True)
class Delimited:
    path: Path
    start: str
    """A byte order mark, and Excel's line that names the delimiter."""
    delimiter: str
    records: list[str]
    """The text of each row, with its line end."""
    cells: np.ndarray

    @classmethod
    def read(cls, path: Path, decimal: str | None) -> "Delimited":
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes for a table")
        text = path.read_bytes().decode(**BYTES)
        if text[:1000].count("\0") > len(text[:1000]) / 10:
            raise InputError("it is UTF-16, or no text at all; save it as CSV in UTF-8")
        start = re.match("\ufeff?(?:sep=(.)\r?\n)?", text)
        assert start
        lines = list(io.StringIO(text[start.end() :], newline=""))
        delimiter = start[1] or _delimiter(lines, decimal)
        check_cells(text.count(delimiter))
        reader, rows, records, end = csv.reader(lines, delimiter=delimiter), [], [], 0
        for row in reader:
            record = "".join(lines[end : reader.line_num])
            if reader.line_num > end + 1 and record.count('"') % 2:
                raise InputError(f"a quote in line {end + 1} is never closed")
            rows.append(row)
            records.append(record)
            end = reader.line_num
        return cls(path, start[0], delimiter, records, as_cells(rows))

    def write(self, path: Path, changes: dict[int, dict[int, str]]) -> None:
        """`changes` holds new texts, by row and column."""
        records = self.records.copy()
        for row, texts in changes.items():
            body = records[row].rstrip("\r\n")
            parts = iter(body.split(self.delimiter))
            fields = [
                self.delimiter.join(islice(parts, 1 + (cell or "").count(self.delimiter)))
                for cell in self.cells[row, : max(max(texts) + 1, self.width(row))]
            ]
            for column, text in texts.items():
                fields[column] = f'"{text}"' if self.delimiter in text else text
            records[row] = self.delimiter.join(fields) + records[row][len(body) :]
        with atomic_write(path) as file:
            file.write("".join([self.start, *records]).encode(**BYTES))

    def width(self, row: int) -> int:
        return sum(cell is not None for cell in self.cells[row])


def _delimiter(lines: list[str], decimal: str | None) -> str:
    """The one that cuts the most lines into equally many cells."""
    sample = [line for line in lines[:300] if line.strip()]

    def agreeing(delimiter: str) -> int:
        widths = Counter(len(row) for row in csv.reader(sample, delimiter=delimiter))
        return max((count for width, count in widths.items() if width > 1), default=0)

    scores = {delimiter: agreeing(delimiter) for delimiter in DELIMITERS}
    best = next(each for each, score in scores.items() if score >= 0.8 * max(scores.values()))
    pairs = [line for line in sample if re.fullmatch(r"-?\d+,\d+\s*", line)]
    lone = best == "," and pairs and all("," not in x for x in {*sample} - {*pairs})
    if lone and decimal is None and len(pairs) < len(sample):
        return ";"  # one column with decimal commas, since the other lines have one cell
    if lone and decimal is None:
        raise InputError(
            f"{pairs[0].strip()} may be one number or two; give the decimal mark with --decimal"
        )
    return ";" if lone and decimal == "," else best


def write_rows(path: Path, rows: list[list[str]], delimiter: str) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode(**BYTES))
