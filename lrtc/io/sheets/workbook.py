"""Excel's .xlsx. Cells are changed within the file's own XML.

A workbook that openpyxl saves has lost its charts, and the results of its formulas.
"""

import re
import shutil
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from lrtc.io.sheets.layout import as_cells, check_cells
from picec.errors import InputError
from picec.io.atomic import atomic_write

MAX_BYTES = 2_000_000_000
"""Unpacked."""


@dataclass(frozen=True)
class Formula:
    """Not a measurement, since it may be made of the very cells that are missing."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str
    member: str
    cells: np.ndarray

    def results(self) -> np.ndarray:
        """The cells, with what Excel last computed for each formula."""
        return read_sheets(self.path, self.name, results=True)[0].cells

    def write(self, path: Path, changes: dict[int, dict[int, float]]) -> None:
        """`changes` holds new numbers, by row and column."""
        with ZipFile(self.path) as old, atomic_write(path) as file, ZipFile(file, "w") as new:
            for member in old.infolist():
                if member.filename == self.member:
                    new.writestr(member, _changed(old.read(member), changes))
                elif member.filename == "xl/workbook.xml":
                    new.writestr(member, _recalculating(old.read(member)))
                else:
                    with old.open(member) as source, new.open(member, "w") as target:
                        shutil.copyfileobj(source, target)


def read_sheets(path: Path, name: str | None, results: bool = False) -> list[Sheet]:
    """The named one, or all that are shown."""
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"unpacked, it is past the limit of {MAX_BYTES:,} bytes")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of what it would lose on saving
        book = openpyxl.load_workbook(file, read_only=True, data_only=results)
        if name is not None and name not in book.sheetnames:
            raise InputError(f"it has no sheet called {name}, only: {', '.join(book.sheetnames)}")
        sheets = []
        for sheet in book.worksheets:
            if sheet.title == name or (name is None and sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs state them wrongly
                rows, width = [], 0
                for row in sheet.iter_rows():
                    rows.append([Formula() if x.data_type == "f" else x.value for x in row])
                    while rows[-1] and rows[-1][-1] is None:
                        rows[-1].pop()
                    check_cells(len(rows) * (width := max(width, len(rows[-1]))))
                sheets.append(Sheet(path, sheet.title, sheet._worksheet_path, as_cells(rows)))
    return sheets


def write_rows(path: Path, rows: list[list[Any]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

    def literal(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or one that starts with = would be run
        return cell

    for row in rows:
        sheet.append([(literal(x) if x else None) if isinstance(x, str) else x for x in row])
    with atomic_write(path) as file:
        book.save(file)


def _recalculating(xml: bytes) -> bytes:
    """So that formulas over the filled cells are computed again on opening."""
    if b"fullCalcOnLoad" in xml:
        return re.sub(rb'fullCalcOnLoad="\w*"', b'fullCalcOnLoad="1"', xml)
    return re.sub(rb"<(\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', xml)


@dataclass
class _Element:
    """A row or a cell: its bytes in the sheet's XML, and its style."""

    start: int
    end: int = 0
    style: str | None = None
    cells: dict[int, "_Element"] = field(default_factory=dict)


def _located(xml: bytes, wanted: Any) -> tuple[dict[int, _Element], _Element, str]:
    """The rows, with the cells of those `wanted`; the element of all rows; its namespace prefix."""
    parser, rows, table = expat.ParserCreate(), dict[int, _Element](), _Element(0)
    row, column, prefix, closed = -1, -1, "", list[_Element]()

    def step() -> None:
        # An element ends where the next tag starts.
        while closed:
            closed.pop().end = parser.CurrentByteIndex

    def opening(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, prefix
        step()
        element, place = _Element(parser.CurrentByteIndex), attributes.get("r")
        if tag.rpartition(":")[2] == "sheetData":
            prefix = tag.removesuffix("sheetData")
        elif tag == f"{prefix}row":
            row, column = int(place) - 1 if place else row + 1, -1
            rows[row] = element
        elif tag == f"{prefix}c" and row in wanted:
            column = coordinate_to_tuple(place)[1] - 1 if place else column + 1
            rows[row].cells[column], element.style = element, attributes.get("s")

    def closing(tag: str) -> None:
        step()
        if tag == f"{prefix}row":
            closed.append(rows[row])
        elif tag == f"{prefix}c" and row in wanted:
            closed.append(rows[row].cells[column])
        elif tag == f"{prefix}sheetData":
            table.end = parser.CurrentByteIndex

    parser.StartElementHandler, parser.EndElementHandler = opening, closing
    parser.Parse(xml, True)
    return rows, table, prefix


def _changed(xml: bytes, changes: dict[int, dict[int, float]]) -> bytes:
    rows, table, prefix = _located(xml, changes)
    numbers, parts, done = np.array(list(rows)), [], 0
    for row, values in sorted(changes.items()):
        following = numbers[numbers.searchsorted(row) :][:1]
        at = rows[int(following[0])].start if len(following) else table.end
        old = rows.get(row, _Element(at, at))
        cells = {column: xml[cell.start : cell.end] for column, cell in old.cells.items()}
        for column, value in values.items():
            style = column in old.cells and old.cells[column].style
            cells[column] = (
                f'<{prefix}c r="{get_column_letter(column + 1)}{row + 1}"'
                + (f' s="{int(style)}"' if style else "")
                + f"><{prefix}v>{value:.15g}</{prefix}v></{prefix}c>"
            ).encode()
        tag = xml[old.start : old.end].partition(b">")[0].rstrip(b"/")
        tag = re.sub(rb'\sspans="[^"]*"', b"", tag) or f'<{prefix}row r="{row + 1}"'.encode()
        parts += [xml[done : old.start], tag, b">", *(cells[key] for key in sorted(cells))]
        parts.append(f"</{prefix}row>".encode())
        done = old.end
    return b"".join([*parts, xml[done:]])
