"""From the order of a user's axes to the public layout, which has the picture first."""

from collections.abc import Sequence

from picec.errors import InputError

BandAxis = int | str | Sequence[int | str] | None
"""A name is that of a DataArray's dimension."""


def public_order(shape: tuple[int, ...], band_axis: BandAxis = None) -> tuple[int, ...]:
    """The transposition to rows x columns, height x width x bands, or that with time before bands.

    `band_axis` is the axis of the bands, or of a table's columns. Of four axes it may be a pair:
    the bands, then time.
    """
    count = len(shape)
    if band_axis is None:
        return tuple(range(count))
    given = listed(band_axis)
    if any(axis not in range(-count, count) for axis in given):
        raise InputError(f"the band axis is one of 0 to {count - 1} here, not {band_axis!r}")
    last = [int(axis) % count for axis in reversed(given)]
    if not 0 < len(set(last)) == len(last) <= max(1, count - 2):
        raise InputError(
            f"name one band axis, or of four axes the bands and then time, not {band_axis!r}"
        )
    if count == 4 and len(last) == 1:
        last.insert(0, _time_axis(shape, last[0]))
    return (*(axis for axis in range(count) if axis not in last), *last)


def listed(band_axis: BandAxis) -> list[int | str]:
    if isinstance(band_axis, Sequence) and not isinstance(band_axis, str):
        return list(band_axis)
    return [] if band_axis is None else [band_axis]


def inverse(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(order.index(axis) for axis in range(len(order)))


def _time_axis(shape: tuple[int, ...], bands: int) -> int:
    """Height and width are neighbours. Where two pairs could be them, they are the larger."""
    if bands == 3:
        return 0 if shape[0] < shape[2] else 2
    return (1, 0, 3)[bands]
