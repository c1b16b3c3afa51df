"""Which bands, channels or columns share their units, and which values stand apart from all."""

from typing import NamedTuple

import numpy as np

GAP = 4
"""Values beyond an empty stretch of this many times the range of the rest are extreme."""
EXTREME_SHARE = 0.15
RATIO, OFFSET = 2.5, 2.0
"""Past this ratio of spreads, or this many deviations between means, units differ."""
NOISE_RATIO = 50
"""A band that is fainter by less than this, and unlike its neighbour, is taken for noise."""
MEMORY = 16
FEWEST = 8


def ordinary_range(sample: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of the values that are not extreme."""
    ordered = np.sort(sample)
    return -_ordinary_top(-ordered[::-1]), _ordinary_top(ordered)


def _ordinary_top(ordered: np.ndarray) -> float:
    tail = int(EXTREME_SHARE * len(ordered))
    steps, below = np.diff(ordered), ordered[:-1] - ordered[tail]
    # Data that is mostly one value, as rain is, has no range to judge by until others follow.
    distinct = np.cumsum(steps > 0)
    varied = distinct > min(distinct[-1:].sum() / 2, 16)
    cuts = (steps / GAP > below) & (below > 0) & varied
    cuts[: len(ordered) - 1 - tail] = False
    return float(ordered[cuts.argmax() if cuts.any() else -1])


class Moments(NamedTuple):
    mean: float
    deviation: float
    span: float

    @classmethod
    def of(cls, sample: np.ndarray) -> "Moments":
        """Of the values that are neither NaN nor extreme."""
        sample = sample[~np.isnan(sample)]
        if not len(sample):
            return cls(np.nan, np.nan, np.nan)
        low, high = ordinary_range(sample)
        unit = (sample[(low <= sample) & (sample <= high)] - low) / (high - low or 1)
        return cls(low + unit.mean() * (high - low), unit.std() * (high - low), high - low)

    def ratio(self, other: "Moments") -> float:
        """How much wider this is. A band with one small spot has a small deviation but no more."""
        ratios = (self.deviation / other.deviation, self.span / other.span, 1.0)
        return sorted(ratios)[1]

    def alike(self, other: "Moments") -> bool:
        near = abs(self.mean - other.mean) < OFFSET * max(self.deviation, other.deviation)
        return near and other.span > 0 < self.span and 1 / RATIO < self.ratio(other) < RATIO


def standard_units(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An offset and a scale that standardise each row of `samples`, in which NaN is missing."""
    means, deviations, _ = np.array([Moments.of(row) for row in samples]).T
    known = ~np.isnan(means)
    means[~known], deviations[~known] = np.median(means[known]), np.median(deviations[known])
    return means, np.where(deviations > 0, deviations, np.abs(means) * 1e-9 + 1e-300)


def common_units(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An offset and a scale for each row of `samples`, after which all rows are comparable.

    Frames and spectra change gradually, and then all get the same. Fitting each band on its own
    would turn the sampling noise of its mean into flicker.
    """
    moments = [Moments.of(row) for row in samples]
    counts = np.count_nonzero(~np.isnan(samples), axis=1)
    telling = [k for k, m in enumerate(moments) if m.span > 0 and counts[k] >= FEWEST]
    if not telling:
        whole = Moments.of(samples.ravel())
        return np.full(len(samples), np.nan_to_num(whole.mean)), np.full(
            len(samples), np.nan_to_num(whole.span) or 1.0
        )
    anchor = sorted(telling, key=lambda k: moments[k].deviation)[(len(telling) - 1) // 2]
    units = {anchor: (moments[anchor].mean, moments[anchor].deviation)}
    for side in ([k for k in telling if k > anchor], [k for k in reversed(telling) if k < anchor]):
        done = [anchor]
        for k in side:
            alike = (j for j in (*done[: -MEMORY - 1 : -1], anchor) if moments[k].alike(moments[j]))
            if (peer := next(alike, None)) is not None:
                units[k] = units[peer]
            else:
                units[k] = _matched(samples[k], samples[done[-1]], *units[done[-1]])
            done.append(k)
    offsets, scales = (
        np.interp(range(len(samples)), telling, [units[k][part] for k in telling])
        for part in (0, 1)
    )
    for k, (mean, _, span) in enumerate(moments):
        if span == 0 and counts[k] >= FEWEST and abs(mean - offsets[k]) > 30 * scales[k]:
            offsets[k] = mean
    return offsets, scales


def _matched(row: np.ndarray, last: np.ndarray, offset: float, scale: float) -> tuple[float, float]:
    """The units in which `row` looks as `last` does under its `offset` and `scale`."""
    both, related = ~np.isnan(row) & ~np.isnan(last), True
    # A large hole leaves a band only a part of the scene, so they are compared where both saw it.
    if both.sum() >= 4 * FEWEST and np.ptp(row[both]) > 0 < np.ptp(last[both]):
        row, last = row[both], last[both]
        related = abs(np.corrcoef(row / np.abs(row).max(), last / np.abs(last).max())[0, 1]) > 0.5
    own, other = Moments.of(row), Moments.of(last)
    if own.alike(other):
        return offset, scale
    ratio = own.ratio(other)
    if 1 / RATIO < ratio < RATIO or (1 / NOISE_RATIO < ratio < 1 and not related):
        ratio = 1.0
    return own.mean - (other.mean - offset) * ratio, scale * ratio
