"""Analysis: six weeks of hourly readings from eight meters, which fail now and then.

python examples/sensor_outages.py      # draws outputs/sensor_outages.png
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.dates import DateFormatter
from scipy.ndimage import gaussian_filter1d

import lrtc


def made_up_readings(rng: np.random.Generator) -> pd.DataFrame:
    """Offices' use of power: by day, less at weekends, and more in cold weather."""
    times = pd.date_range("2024-01-01", periods=6 * 7 * 24, freq="h", name="time")
    hour, working = times.hour.to_numpy()[:, None], times.day_of_week.to_numpy()[:, None] < 5
    busy = np.exp(-(((hour - rng.uniform(11, 15, 8)) / 4.5) ** 4)) * np.where(working, 1, 0.3)
    cold, own = np.split(gaussian_filter1d(rng.normal(size=(len(times), 9)), 12, 0), [1], axis=1)
    load = (0.6 + busy) * np.exp(cold + 0.2 * own + rng.normal(0, 0.03, own.shape))
    return pd.DataFrame(load * rng.lognormal(3.5, 0.6, 8), times).add_prefix("meter ")


def main() -> None:
    rng = np.random.default_rng(0)
    truth = made_up_readings(rng)
    readings = truth.mask(rng.random(truth.shape) < 0.02)
    for meter in readings:
        start = rng.integers(len(readings) - 72)
        readings.loc[readings.index[start : start + 72], meter] = np.nan
    readings.loc["2024-01-18 06:00":"2024-01-20 20:00", "meter 0"] = np.nan
    readings.loc["2024-01-23 04:00":"2024-01-23 22:00"] = np.nan

    result = lrtc.complete(readings)
    print(result.summary())

    interpolated = readings.interpolate(limit_direction="both")
    for name, filled in (("lrtc", result.data), ("interpolate", interpolated)):
        errors = (filled - truth).to_numpy()[readings.isna()]
        print(f"{name}: true RMS error {np.sqrt(np.mean(errors**2)):.3g}")
    week = ("2024-01-17", "2024-01-24")
    given, filled, error, real, line = (
        table.loc[slice(*week), "meter 0"]
        for table in (readings, result.data, result.uncertainty, truth, interpolated)
    )
    figure, axis = plt.subplots(figsize=(10, 3), layout="constrained")
    axis.fill_between(error.index, filled - 2 * error, filled + 2 * error, color="C1", alpha=0.3)
    axis.plot(line, "C0:", label="interpolate()")
    axis.plot(filled, "C1", label="lrtc, ± twice its stated error")
    axis.plot(real.where(given.isna()), "k.", markersize=3, label="truth")
    axis.plot(given, "0.3", label="given")
    axis.set_ylabel("meter 0, kW")
    axis.xaxis.set_major_formatter(DateFormatter("%a %d"))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    Path("outputs").mkdir(exist_ok=True)
    figure.savefig("outputs/sensor_outages.png")


if __name__ == "__main__":
    main()
