"""The measurements in a sheet of cells, and the labels of their rows."""

import logging
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lrtc.io.sheets import numbers
from lrtc.io.sheets.layout import Layout
from lrtc.io.sheets.numbers import BLANK, NUMBER, TEXT, Style
from lrtc.labelled.columns import is_measurement
from picec.errors import InputError

log = logging.getLogger(__name__)

MARKERS = (-999, -999.9, -999.99, -9999, -9999.9, -99999)


@dataclass(frozen=True)
class Measurements:
    rows: np.ndarray
    columns: list[int]
    styles: list[Style]
    values: np.ndarray
    """NaN where a cell holds no number."""
    text: np.ndarray
    """Where it holds something else, such as a formula or "<0.5", which is kept."""
    index: pd.Index

    @classmethod
    def of(
        cls, cells: np.ndarray, layout: Layout, wanted: Any, decimal: str | None, usual: str | None
    ) -> "Measurements":
        """Of the `wanted` names, or all. `usual` is the decimal mark where nothing proves one."""
        names = _names(cells, layout)
        chosen = layout.numeric.tolist() if wanted is None else _chosen(names, wanted)
        body, kinds = cells[layout.rows], layout.kinds[layout.rows]
        written = {place: body[kinds[:, place] == NUMBER, place] for place in chosen}
        samples = {place: numbers.sample_of(column) for place, column in written.items()}
        usual = numbers.proven_mark([x for each in samples.values() for x in each]) or usual
        found = {}
        for place, sample in samples.items():
            mark = decimal or numbers.proven_mark(sample) or usual
            style = Style.of(written[place], mark or numbers.likely_mark(sample, names[place]))
            values = np.full(len(body), np.nan)
            values[kinds[:, place] == NUMBER] = style.read(written[place])
            text = np.isin(kinds[:, place], (NUMBER, TEXT)) & np.isnan(values)
            if wanted is not None and np.isnan(values).all():
                raise InputError(f"the column {names[place]!r} holds no number")
            padded = any(re.fullmatch(r"0\d+", match[0]) for match in sample)
            if wanted or (not padded and is_measurement(names[place], values, not place)):
                _drop_markers(values, names[place])
                found[place] = style, values, text
                _report_text(body[:, place], text, names[place], layout.rows)
        if not found:
            raise InputError("it has no column of measurements; --columns names them")
        others = [place for place in range(len(names)) if place not in found]
        for place in others:
            _report_skipped(kinds[:, place], names[place], layout.header is not None and not wanted)
        labels = [_label(body[:, place]) for place in others]
        index = (
            pd.MultiIndex.from_arrays(labels, names=[names[place] for place in others])
            if labels
            else pd.RangeIndex(len(body))
        )
        styles, columns, texts = zip(*found.values(), strict=True)
        table, text = np.column_stack(columns), np.column_stack(texts)
        return cls(layout.rows, list(found), list(styles), table, text, index)


def _names(cells: np.ndarray, layout: Layout) -> list[str]:
    """A column without one goes by its number, from 1."""
    header = [None] * cells.shape[1] if layout.header is None else cells[layout.header]
    return [
        ("" if name is None else str(name).strip()) or str(place)
        for place, name in enumerate(header, 1)
    ]


def _chosen(names: list[str], wanted: tuple[str, ...]) -> list[int]:
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(f"it has no column called {unknown[0]}, only: {', '.join(names)}")
    return [place for place, name in enumerate(names) if name in wanted]


def _drop_markers(values: np.ndarray, name: str) -> None:
    """-9999 and the like mean missing, in a column whose other values are nowhere near."""
    marked = np.isin(values, MARKERS)
    rest = values[~marked & ~np.isnan(values)]
    if marked.any() and len(rest) and rest.min() > values[marked].max() / 4:
        log.warning("%g in the column %r is taken to mean missing", values[marked][0], name)
        values[marked] = np.nan


def _report_text(cells: np.ndarray, text: np.ndarray, name: str, rows: np.ndarray) -> None:
    if places := [place for place in np.flatnonzero(text) if isinstance(cells[place], str)]:
        log.warning(
            "the column %r has %d cell(s) of text, which stay, such as %r in row %d",
            *(name, len(places), cells[places[0]], rows[places[0]] + 1),
        )


def _report_skipped(kinds: np.ndarray, name: str, matters: bool) -> None:
    """Say so if a column that might be meant to be filled is not."""
    if matters and (kinds == BLANK).any() and 0 < (kinds == NUMBER).sum() <= (kinds == TEXT).sum():
        log.warning("the column %r is left as it is, since it is mostly text", name)


def _label(cells: np.ndarray) -> pd.Index:
    """As times if all are. Of day first and month first, the one that spans less wins."""
    index = pd.Index(cells)
    if index.inferred_type in ("datetime", "date"):
        return pd.to_datetime(index)
    texts = index.astype(str).str.strip()
    if (
        not re.match(r"\d+[-/. ]\w|[A-Z][a-z]+ \d", str(texts[0]))
        or numbers.kind_of(texts[0]) != TEXT
    ):
        return texts
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a format is not the one asked for
        forms = [guess_datetime_format(texts[0], dayfirst) for dayfirst in (False, True)]
    readings = (
        pd.to_datetime(texts, format=form, errors="coerce", utc=True)
        for form in dict.fromkeys(["ISO8601", *filter(None, forms)])
    )
    valid = [times for times in readings if not times.hasnans]
    return min(valid, key=lambda times: times.max() - times.min(), default=texts)
