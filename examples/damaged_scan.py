"""Imaging: a scan of x, y, slice and time, with slices lost to motion and a marker's shadow.

python examples/damaged_scan.py      # draws outputs/damaged_scan.png
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

import lrtc

SHAPE = (64, 64, 6, 12)
SHOWN = ((2, 5), (4, 8))
"""The slice and the time of a lost picture, and of one with a shadow."""


def made_up_scan(rng: np.random.Generator) -> np.ndarray:
    """A folded tissue in a bright shell, and a lesion that takes up contrast over time."""
    x, y, z, time = np.meshgrid(*(np.linspace(-1, 1, side) for side in SHAPE), indexing="ij")
    radius = np.sqrt((x / 0.92) ** 2 + (y / 0.78) ** 2 + (z / 3) ** 2)
    folds = expit(150 * gaussian_filter(rng.normal(size=SHAPE[:3]), 2))[..., None]
    tissue = (400 + 250 * folds) * (1 + 0.1 * time * (1 - folds)) * expit(60 * (0.86 - radius))
    shell = 800 * np.exp(-(((radius - 0.95) / 0.04) ** 2))
    lesion = 500 * np.exp(-((x - 0.25) ** 2 + (y + 0.2) ** 2 + (z / 5) ** 2) / 0.03)
    scan = tissue + shell + lesion * expit(5 * time)
    return np.abs(scan + rng.normal(0, 8, SHAPE)).astype(np.uint16)


def main() -> None:
    truth = made_up_scan(np.random.default_rng(0))
    damage = np.zeros(SHAPE, bool)
    damage[:, :, 2, 5] = damage[:, :, 0, 9] = damage[30:48, 16:34, 4, 7:10] = True
    scan = np.where(damage, 0, truth)

    result = lrtc.complete(scan, damage)
    print(result.summary())

    error = np.abs(result.data - truth.astype(float))
    print(f"true RMS error {np.sqrt(np.mean(error[damage] ** 2)):.3g}")
    panels = {
        "Given": (scan, "gray", 1100),
        "Filled": (result.data, "gray", 1100),
        "Stated error": (result.uncertainty, "magma", 40),
        "True error": (error, "magma", 40),
    }
    figure, axes = plt.subplots(2, 4, figsize=(10, 4.7), layout="compressed")
    for row, place in zip(axes, SHOWN, strict=True):
        row[0].set_ylabel("slice {}, time {}".format(*place))
        for axis, (volume, colours, top) in zip(row, panels.values(), strict=True):
            image = axis.imshow(volume[:, :, *place], colours, vmin=0, vmax=top)
    for axis, title in zip(axes[0], panels, strict=True):
        axis.set_title(title)
    figure.colorbar(image, ax=axes, label="intensity")
    plt.setp(axes, xticks=[], yticks=[])
    Path("outputs").mkdir(exist_ok=True)
    figure.savefig("outputs/damaged_scan.png")


if __name__ == "__main__":
    main()
