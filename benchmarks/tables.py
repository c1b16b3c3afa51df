"""Tables with gaps, beside what an analyst would use instead.

python benchmarks/tables.py [COUNTS.npz]

COUNTS.npz adds real counts: one array `data` of stations x days x intervals. Their
errors are in counts, and the others in deviations of each column.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn import datasets
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

import lrtc

Rng = np.random.Generator


def drift(rng: Rng, rows: int, columns: int, memory: float) -> np.ndarray:
    """Noise of variance 1 that forgets over `memory` rows."""
    keep = np.exp(-1 / memory)
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=(rows, columns)), axis=0)


def sensors(rng: Rng, rows: int = 24 * 60, columns: int = 12) -> np.ndarray:
    """Hourly: a daily cycle, shared weather, and each sensor's own drift and noise."""
    angle = 2 * np.pi * np.arange(rows)[:, None] / 24 + rng.normal(0, 0.6, columns)
    cycle = np.sin(angle) + 0.3 * np.sin(2 * angle + rng.normal(size=columns))
    weather = drift(rng, rows, 3, 40) @ rng.normal(0, 0.6, (3, columns))
    return cycle + weather + 0.3 * drift(rng, rows, columns, 100) + rng.normal(0, 0.15, cycle.shape)


def shops(rng: Rng) -> np.ndarray:
    """Half-hourly counts, with rush hours that differ at weekends."""
    day, slot = np.divmod(np.arange(48 * 42), 48)
    peaks = np.exp(-(((np.arange(48)[:, None, None] - rng.uniform(14, 40, (3, 20))) / 3) ** 2))
    sizes = rng.lognormal(3.5, 0.7, (2, 3, 20))[(day % 7 > 4).astype(int)]
    mood = np.exp(0.15 * drift(rng, len(day), 1, 60) + 0.1 * drift(rng, len(day), 20, 20))
    return rng.poisson((2 + (peaks[slot] * sizes).sum(axis=1)) * mood).astype(float)


def prices(rng: Rng) -> np.ndarray:
    """Random walks whose steps are correlated."""
    steps = rng.normal(size=(1000, 2)) @ rng.normal(size=(2, 10)) + rng.normal(0, 0.7, (1000, 10))
    return 100 * np.exp(0.01 * steps.cumsum(axis=0))


def turbines(rng: Rng) -> np.ndarray:
    """Wind speeds, and the power that is a curved function of them."""
    wind = np.abs(7 + 3 * drift(rng, 2000, 1, 30) + drift(rng, 2000, 3, 5))
    return np.hstack([wind, np.clip(wind**3, 30, 1000) + rng.normal(0, 15, wind.shape)])


def factors(rng: Rng, rows: int, columns: int, rank: int, noise: float) -> np.ndarray:
    table = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns)) / np.sqrt(rank)
    return table + rng.normal(0, noise, table.shape)


def scattered(rng: Rng, shape: tuple[int, ...], share: float = 0.2) -> np.ndarray:
    return rng.random(shape) < share


def outages(rng: Rng, shape: tuple[int, ...]) -> np.ndarray:
    """Each column fails five times for up to 4 % of the rows, and 2 % of the rest is lost."""
    missing = scattered(rng, shape, 0.02)
    for column in missing.T:
        for start in rng.integers(len(column), size=5):
            column[start : start + rng.integers(6, len(column) // 25)] = True
    return missing


def blackouts(rng: Rng, shape: tuple[int, ...]) -> np.ndarray:
    """Outages of all columns at once."""
    return np.repeat(outages(rng, (shape[0], 1)), shape[1], axis=1)


def cases(counts: str | None, seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(seed)
    series = {
        "sensors": sensors(rng),
        "one sensor": sensors(rng, 24 * 120, 1),
        "shops": shops(rng),
        "prices": prices(rng),
        "turbines": turbines(rng),
    }
    if counts:
        stations = np.load(counts)["data"]
        series["real counts"] = stations.reshape(len(stations), -1).T.astype(float)
    for name, table in series.items():
        for gaps in (outages, scattered, blackouts):
            yield f"{name}, {gaps.__name__}", table, gaps(rng, table.shape)
    samples = {
        name: rng.permutation(getattr(datasets, f"load_{name}")().data)
        for name in ("iris", "wine", "diabetes", "breast_cancer", "digits")
    }
    samples["wide"] = factors(rng, 40, 300, 4, 0.3)
    for name, table in samples.items():
        yield f"{name}, scattered", table, scattered(rng, table.shape)
    yield "rank 2, scattered", factors(rng, 60, 6, 2, 0), scattered(rng, (60, 6), 0.1)


def standardised(imputer: Callable[[np.ndarray], np.ndarray], table: np.ndarray) -> np.ndarray:
    mean, deviation = np.nanmean(table, axis=0), np.nanstd(table, axis=0) + 1e-12
    return imputer((table - mean) / deviation) * deviation + mean


PEERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "interpolate": lambda table: pd.DataFrame(table).interpolate(limit_direction="both").to_numpy(),
    "IterativeImputer": lambda table: standardised(IterativeImputer().fit_transform, table),
    "KNNImputer": lambda table: standardised(KNNImputer().fit_transform, table),
}


def score(estimate: np.ndarray, truth: np.ndarray, missing: np.ndarray, raw: bool) -> float:
    """The RMS error of the filled entries, each in deviations of its column unless `raw`."""
    deviation = np.ones(1) if raw else truth.std(axis=0)
    errors = (estimate - truth) / np.where(deviation > 0, deviation, 1)
    return float(np.sqrt(np.square(errors[missing]).mean()))


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Table, gaps |", " | ".join(PEERS), "| lrtc | Below the best | Within 2x | CPU s |")
    print("|---" * (len(PEERS) + 5) + "|")
    for name, truth, missing in cases(sys.argv[1] if sys.argv[1:] else None, seed=2):
        table, raw = np.where(missing, np.nan, truth), name.startswith("real counts")
        peers = [score(peer(table), truth, missing, raw) for peer in PEERS.values()]
        start = time.process_time()
        result = lrtc.complete(pd.DataFrame(table))
        filled, stated = result.data.to_numpy(), result.uncertainty.to_numpy()
        seconds, ours = time.process_time() - start, score(filled, truth, missing, raw)
        covered = (np.abs(filled - truth) <= 2 * stated)[missing].mean()
        scores = " | ".join(f"{value:.3f}" for value in (*peers, ours))
        print(
            f"| {name} | {scores} | {1 - ours / min(peers):.0%} | {covered:.0%} | {seconds:.1f} |"
        )


if __name__ == "__main__":
    main()
