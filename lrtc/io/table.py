"""CSV, TSV and Excel. The values are the columns of measurements, and all else stays as it is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lrtc.io.sheets import delimited, workbook
from lrtc.io.sheets.delimited import Delimited
from lrtc.io.sheets.layout import Layout, check_cells
from lrtc.io.sheets.measurements import Measurements
from lrtc.io.sheets.numbers import NUMBER, TEXT, Style, kind_of
from lrtc.io.sheets.workbook import Sheet
from lrtc.io.stored import Options, Stored, cannot_hold
from picec.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm")
EXCEL_SHAPE = (1_048_576, 16_384)


@dataclass(frozen=True)
class Table:
    source: Delimited | Sheet
    found: Measurements


def read(path: Path, options: Options) -> Stored:
    source: Delimited | Sheet
    if _is_workbook(path):
        source, layout = _sheet_with_gaps(workbook.read_sheets(path, options.array))
    else:
        source = Delimited.read(path, options.decimal)
        layout = Layout.of(source.cells)
        _check_widths(source, layout)
    if not len(layout.numeric):
        raise InputError("it has no column of numbers, between commas, semicolons or tabs")
    usual = "." if isinstance(source, Delimited) and source.delimiter == "," else None
    found = Measurements.of(source.cells, layout, options.columns, options.decimal, usual)
    return Stored(
        found.values,
        Table(source, found),
        ["header and other cells"] * (found.values.size < source.cells.size),
        keep_missing=found.text if found.text.any() else None,
        labelled=lambda values, box: pd.DataFrame(values, found.index[box[0]]),
    )


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".xls", ".xlsb", ".ods"):
        raise InputError(f"{path.suffix} is neither read nor written; use .xlsx or .csv")
    return path.suffix.lower() in WORKBOOKS


def _sheet_with_gaps(sheets: list[Sheet]) -> tuple[Sheet, Layout]:
    """The only one, or else the largest table."""
    tables = [(sheet, Layout.of(sheet.cells)) for sheet in sheets]
    if not tables:
        raise InputError("all its sheets are hidden; name one with --array")
    gapped = [
        (sheet, layout)
        for sheet, layout in tables
        if len(layout.rows) > 2
        and (layout.kinds[np.ix_(layout.rows, layout.numeric)] < NUMBER).any()
    ]
    if len(gapped) > 1:
        names = ", ".join(sheet.name for sheet, _ in gapped)
        raise InputError(f"several sheets have gaps: {names}; name one with --array")
    return max(gapped or tables, key=lambda table: len(table[1].rows) * len(table[1].numeric))


def _check_widths(source: Delimited, layout: Layout) -> None:
    """A row with a cell too many has its numbers in the wrong columns."""
    if layout.header is None or not len(layout.rows):
        return
    width = source.width(layout.header)
    longer = layout.rows[layout.kinds[layout.rows, width:].any(axis=1)]
    # R writes no name over its row names, which it quotes.
    if len(longer) and not all(source.records[row].startswith('"') for row in layout.rows):
        raise InputError(
            f"row {longer[0] + 1} has more cells than the header's {width}; "
            f"is a {source.delimiter!r} in a value not quoted?"
        )


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.ndim != 2 or stored.others:
        raise cannot_hold(stored)
    check_cells(stored.values.size)
    source = stored.details.source if isinstance(stored.details, Table) else None
    if not _is_workbook(path):
        return [path]
    suffix = source.path.suffix.lower() if isinstance(source, Sheet) else ".xlsx"
    if path.suffix.lower() != suffix:
        raise InputError(f"Excel would not open this workbook under any ending but {suffix}")
    if np.greater((source.cells if source else stored.values).shape, EXCEL_SHAPE).any():
        raise InputError("Excel holds {:,} rows and {:,} columns".format(*EXCEL_SHAPE))
    if isinstance(source, Delimited):
        for row, record in enumerate(source.records, 1):
            if re.search("[\0-\x08\x0b\x0c\x0e-\x1f\udc80-\udcff]", record):
                raise InputError(f"row {row} is not plain UTF-8 text; write a .csv file")
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    if not isinstance(stored.details, Table):
        values = stored.values.astype(np.uint8) if stored.values.dtype == bool else stored.values
        numbers = values if _is_workbook(path) else values.astype(str)
        return _write_rows(path, np.ma.masked_array(numbers, np.isnan(values)).tolist())
    source, found = stored.details.source, stored.details.found
    changed = ~np.isnan(stored.values)
    if not stored.layer:
        changed &= ~found.text & (stored.values != found.values)
    as_text = not _is_workbook(path)
    own = isinstance(source, Delimited) == as_text
    if own and isinstance(source, Delimited) and path.suffix.lower() != source.path.suffix.lower():
        own = (source.delimiter == "\t") == (path.suffix.lower() == ".tsv")
    changes: dict[int, dict[int, Any]] = defaultdict(dict)
    for place, (column, style) in enumerate(zip(found.columns, found.styles, strict=True)):
        values = stored.values[:, place].astype(float)
        if stored.layer:
            style, values = Style(style.decimal), np.array([float(f"{x:.4g}") for x in values])
        if not own and not as_text:
            changed[:, place] = ~np.isnan(values)  # from text to numbers
        if not own and as_text and isinstance(source, Sheet):
            style = Style(places=style.places)
        for row in np.flatnonzero(changed[:, place]).tolist():
            value = float(values[row])
            if as_text or stored.layer or value != found.values[row, place]:
                value = style.rounded(value)
            changes[int(found.rows[row])][column] = style.text(value) if as_text else value
    # In a copy of the workbook, its formulas and charts would work on the errors.
    if own and not (stored.layer and isinstance(source, Sheet)):
        return source.write(path, changes)
    rows = (source.results() if isinstance(source, Sheet) else source.cells).tolist()
    rows += [[] for _ in range(len(source.cells) - len(rows))]
    for row, cells in changes.items():
        rows[row] += [None] * (source.cells.shape[1] - len(rows[row]))
        for column, cell in cells.items():
            rows[row][column] = cell
    return _write_rows(path, rows)


def _write_rows(path: Path, rows: list[list[Any]]) -> None:
    if _is_workbook(path):
        workbook.write_rows(path, rows)
    else:
        texts = [[_literal(cell) for cell in row] for row in rows]
        delimited.write_rows(path, texts, "\t" if path.suffix.lower() == ".tsv" else ",")


def _literal(cell: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and kind_of(cell) == TEXT else text
