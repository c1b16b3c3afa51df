"""Remote sensing: a season of four-band scenes, with clouds, scan-line gaps and a coast.

python examples/cloudy_scenes.py      # draws outputs/cloudy_scenes.png
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

import lrtc

SIDE, DATES = 96, 10
SOIL, CROP = [0.08, 0.12, 0.17, 0.24], [0.03, 0.09, 0.04, 0.5]


def made_up_scenes(rng: np.random.Generator) -> tuple[xr.DataArray, xr.DataArray, xr.DataArray]:
    """Fields that turn green and ripen, each in its own week; what hides them; and the sea."""
    y, x = np.mgrid[:SIDE, :SIDE]
    field = KDTree(rng.uniform(0, SIDE, (40, 2))).query(np.dstack([y, x]))[1]
    peak, length = rng.uniform(2, 8, 40)[field], rng.uniform(2, 4, 40)[field]
    green = np.exp(-(((np.arange(DATES)[:, None, None] - peak) / length) ** 2))
    texture = 1 + gaussian_filter(rng.normal(0, 0.3, (SIDE, SIDE)), 1)
    values = np.einsum("ktyx,kb->tbyx", [1 - green, green] * texture, [SOIL, CROP])
    scenes = xr.DataArray(
        np.float32(values + rng.normal(0, 0.003, values.shape)),
        {
            "time": pd.date_range("2024-04-01", periods=DATES, freq="16D"),
            "band": ["blue", "green", "red", "nir"],
            "y": 5000 - 30 * np.arange(SIDE),
            "x": 30 * np.arange(SIDE),
        },
        name="reflectance",
    )
    clouds = gaussian_filter(rng.normal(size=green.shape), (0, 6, 6), mode="wrap")
    stripes = (y + x // 8 + 5 * np.arange(DATES)[:, None, None]) % 24 < 2
    hidden = scenes.sel(band="red", drop=True).copy(data=(clouds > 1.2 * clouds.std()) | stripes)
    return scenes, hidden, hidden.isel(time=0, drop=True).copy(data=x < 12 + 6 * np.sin(y / 9))


def main() -> None:
    truth, clouds, sea = made_up_scenes(np.random.default_rng(0))
    scenes = truth.where(~clouds & ~sea)

    result = lrtc.complete(scenes, keep_missing=sea)
    print(result.summary())

    error = abs(result.data - truth)
    print(f"true RMS error {float((error**2).where(clouds).mean()) ** 0.5:.3g}")
    date = {"time": int(clouds.where(~sea).sum(["y", "x"]).argmax("time"))}
    figure, axes = plt.subplots(1, 4, figsize=(10, 2.6), layout="compressed")
    for axis, title, cube in zip(axes, ("Given", "Filled"), (scenes, result.data), strict=False):
        colours = cube[date].sel(band=["red", "green", "blue"]).transpose(..., "band")
        axis.imshow((colours / 0.22).fillna(1).clip(0, 1))
        axis.set_title(title)
    maps = {"Stated error, NIR": result.uncertainty.where(~sea), "True error, NIR": error}
    top = float(error.sel(band="nir").where(clouds).quantile(0.98))
    for axis, (title, cube) in zip(axes[2:], maps.items(), strict=True):
        image = axis.imshow(cube[date].sel(band="nir"), "magma", vmin=0, vmax=top)
        axis.set_title(title)
    figure.colorbar(image, label="reflectance")
    plt.setp(axes, xticks=[], yticks=[])
    Path("outputs").mkdir(exist_ok=True)
    figure.savefig("outputs/cloudy_scenes.png")


if __name__ == "__main__":
    main()
