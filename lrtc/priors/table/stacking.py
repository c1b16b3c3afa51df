"""From the models' errors on held-out entries: their weights, and the deviation of their blend."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from lrtc.priors.table.gaps import distances

KINDS = 4
TINY = 1e-14


class Entries(NamedTuple):
    """Where some missing entries lie."""

    column: np.ndarray
    distance: np.ndarray
    """In rows, to the nearest observed entry of the column."""
    lost: np.ndarray
    """The share of the row that is missing."""

    @classmethod
    def of(cls, missing: np.ndarray, chosen: np.ndarray) -> "Entries":
        rows, columns = chosen.nonzero()
        return cls(columns, distances(missing)[chosen], missing.mean(axis=1)[rows])

    @property
    def kind(self) -> np.ndarray:
        return (self.distance > 2) + 2 * (self.lost == 1)


class Stack:
    """Estimates and variances are (entries, models)."""

    def __init__(
        self,
        columns: int,
        entries: Entries,
        estimates: np.ndarray,
        variances: np.ndarray,
        truth: np.ndarray,
    ) -> None:
        errors, kinds = estimates - truth[:, None], entries.kind
        self.weights = np.empty((KINDS, columns, errors.shape[1]))
        for kind, weights in enumerate(self.weights):
            # A kind that was hardly tried takes after the nearest that was.
            tiers = (kinds == kind, kinds // 2 == kind // 2, kinds >= 0)
            tried = next((tier for tier in tiers if tier.sum() >= 8), tiers[-1])
            weights[:] = _weights(errors[tried], entries.column[tried], columns)
        self.used = self.weights[np.unique(kinds)].mean(axis=1).max(axis=0) > 0.03
        self.used |= self.weights.max(axis=(0, 1)) > 0.4
        self.weights = (self.weights + TINY) * self.used
        self.weights /= self.weights.sum(axis=2, keepdims=True)

        estimate, prior, features = self._blend(entries, estimates, variances)
        self.low, self.high = features.min(axis=0), features.max(axis=0)
        self.centre = features.mean(axis=0)
        ratios = (np.square(estimate - truth) + TINY) / prior
        self.slopes = _log_linear(features - self.centre, ratios)
        ratios /= np.exp((features - self.centre) @ self.slopes)
        counts = np.bincount(entries.column, minlength=columns)
        pull = 20 + counts.mean()
        self.levels = (np.bincount(entries.column, ratios, columns) + pull * ratios.mean()) / (
            counts + pull
        )

    def __call__(
        self, entries: Entries, estimates: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The blend and its deviation. Models that are not `used` may hold anything finite."""
        estimate, prior, features = self._blend(entries, estimates, variances)
        factor = np.exp((features.clip(self.low, self.high) - self.centre) @ self.slopes)
        return estimate, np.sqrt(prior * factor * self.levels[entries.column])

    def _blend(
        self, entries: Entries, estimates: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate, the variance that the models claim, and what may correct that."""
        weights = self.weights[entries.kind, entries.column][:, self.used]
        estimates, variances = estimates[:, self.used], variances[:, self.used]
        estimate = (weights * estimates).sum(axis=1)
        logs = np.log(np.maximum(variances, TINY))
        prior = np.exp((weights * logs).sum(axis=1))
        discord = (weights * np.square(estimates - estimate[:, None])).sum(axis=1)
        features = [
            *logs.T,
            np.log(prior),
            np.log(discord / prior + 0.1),
            np.log(entries.distance),
            entries.distance > 2,
            entries.lost,
        ]
        return estimate, prior, np.column_stack(features)


def _weights(errors: np.ndarray, column: np.ndarray, columns: int) -> np.ndarray:
    """For each column, those with the least error: half by its own entries, half by everyone's."""
    pooled = errors.T @ errors / len(errors) + TINY * np.eye(errors.shape[1])
    weights = np.empty((columns, len(pooled)))
    for index in range(columns):
        own = errors[column == index]
        products = own.T @ own
        # At the column's own level of error, so that an exact relation is not blurred.
        level = (np.diag(products).min() / len(own) + TINY) if len(own) >= 5 else None
        ratio = 1 if level is None else min(1, level / np.diag(pooled).min())
        products += (30 + len(errors) / columns) * ratio * pooled
        sizes = np.sqrt(np.diag(products))
        root = np.linalg.cholesky(products / np.outer(sizes, sizes) + 0.03 * np.eye(len(sizes)))
        weights[index] = nnls(root.T, np.linalg.solve(root, sizes.min() / sizes))[0] / sizes
    return weights / weights.sum(axis=1, keepdims=True)


def _log_linear(features: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The slopes of a gamma regression with a logarithmic link, shrunk toward zero."""
    slopes, penalty = np.zeros(features.shape[1]), 10 + len(features) / 100
    curvature = features.T @ features + penalty * np.eye(len(slopes))
    for _ in range(20):
        ratios = squares / np.exp(features @ slopes)
        excess = np.minimum(ratios / ratios.mean(), 30)
        slopes += np.linalg.solve(curvature, features.T @ excess - penalty * slopes) / 2
    return slopes
