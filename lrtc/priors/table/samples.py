"""Models that take the rows as samples, in any order."""

from collections.abc import Iterator

import numpy as np

from lrtc.priors.table.covariance import own_scale, shrunk_covariance

BATCH = 2_000_000
"""The most numbers in a temporary array."""


class Gaussian:
    """Rows from one normal distribution, fitted by expectation maximisation."""

    def __init__(self, columns: int) -> None:
        self.mean, self.covariance = np.zeros(columns), np.eye(columns)
        self.fitted = False

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        used = ~missing.all(axis=1)
        values, missing = values[used], missing[used]
        cost = np.square(missing.sum(axis=1) + 4).sum() + 20 * values.shape[1] ** 2
        before: np.ndarray | float = np.inf
        for step in range(round(effort * np.clip(5e6 / cost, 6, 60)) if used.any() else 0):
            filled, variance, unseen = self._posterior(values, missing)
            self.mean, self.fitted = filled.mean(axis=0), True
            self.covariance = shrunk_covariance(
                filled - self.mean, own_scale(self.covariance), unseen / len(values)
            )
            if step > 1 and np.square(filled - before).sum() <= 1e-3 * variance.sum():
                break
            before = filled

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._posterior(values, missing)[:2]

    def _posterior(
        self, values: np.ndarray, missing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each entry's mean and variance given its row, and the sum of the rows' covariances."""
        precision = np.linalg.inv(self.covariance)
        centred = np.where(missing, 0, values - self.mean)
        pull, variance = centred @ precision, np.zeros(values.shape)
        unseen = np.zeros(precision.size)
        for rows, columns in _by_gap_count(missing):
            pairs = columns[:, :, None] * len(precision) + columns[:, None]
            covariances = np.linalg.inv(precision.take(pairs))
            centred[rows, columns] = -np.einsum("rij,rj->ri", covariances, pull[rows, columns])
            variance[rows, columns] = np.einsum("rii->ri", covariances)
            unseen += np.bincount(pairs.ravel(), covariances.ravel(), precision.size)
        empty = missing.all(axis=1)
        variance[empty] = np.diag(self.covariance)
        return centred + self.mean, variance, unseen.reshape(precision.shape)


def _by_gap_count(missing: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of partly observed rows with equally many gaps, and the columns of those."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[(counts > 0) & (counts < missing.shape[1])]):
        rows = np.flatnonzero(counts == count)
        for batch in np.array_split(rows, 1 + len(rows) * count**2 // BATCH):
            yield batch[:, None], missing[batch].nonzero()[1].reshape(-1, count)


class Neighbours:
    """The mean of the most similar rows, for clusters and curved relations.

    How a row's observed entries differ from that mean corrects the others, through a `Gaussian`.
    """

    def __init__(self, linear: Gaussian) -> None:
        self.linear, self.offsets = linear, Gaussian(len(linear.mean))

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        offsets = values - self._local(values, missing)[0]
        if not self.offsets.fitted:
            self.offsets.covariance = self.linear.covariance
        self.offsets.fit(offsets, missing, effort / 2)

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = self._local(values, missing)
        return mean + self.offsets.fill(values - mean, missing)[0], variance

    def _local(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance among each row's neighbours, itself left out."""
        rows = len(values)
        pool = np.random.default_rng(0).permutation(rows)[: np.clip(10**8 // rows, 500, 5000)]
        known = self.linear.fill(values[pool], missing[pool])[0].astype(np.float32)
        trust = np.where(missing[pool], 0.1, 1).astype(np.float32)
        terms = np.hstack([known**2, -2 * known]).T
        count = min(round(len(pool) ** 0.4), len(pool) - 1)
        weights = 1 / (np.arange(count, dtype=np.float32) + 2)
        mean, variance = np.empty((2, *values.shape))
        for batch in np.array_split(np.arange(rows), 1 + rows * len(pool) // BATCH):
            seen = ~missing[batch]
            apart = np.hstack([seen, values[batch] * seen], dtype=np.float32) @ terms
            own = np.flatnonzero((pool >= batch[0]) & (pool <= batch[-1]))
            apart[pool[own] - batch[0], own] = np.inf
            near = apart.argpartition(count - 1)[:, :count]
            near = np.take_along_axis(near, np.take_along_axis(apart, near, 1).argsort(), 1)
            total, first, second = (weights @ (trust * known**n)[near] for n in range(3))
            mean[batch] = first / total
            variance[batch] = np.maximum(second / total - (first / total) ** 2, 0)
        return mean, variance
