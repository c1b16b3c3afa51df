"""Times the guide maps and inference, each beside the plain way to do it, in one run.

python benchmarks/speed.py
"""

import statistics
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.feature import canny

from picec import Inpainter
from picec.arrays import to_unit
from picec.guides import known_layers
from picec.masks import Strokes
from picec.networks.model import GENERATORS, PicEC
from picec.networks.paper import Paper
from picec.samples import sample_square
from picec.weights import save_model


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    work()
    return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def compare(
    name: str, ours: Callable[[], object], plain: Callable[[], object], repeats: int
) -> None:
    fast, slow = milliseconds(ours, repeats), milliseconds(plain, repeats)
    print(f"| {name} | {fast:.1f} | {slow:.1f} | {slow / fast:.1f} |", flush=True)


def usual_maps(photo: np.ndarray, hole: np.ndarray) -> None:
    """scikit-image's Canny, and k-means on every pixel with ten attempts."""
    canny(cv2.cvtColor(to_unit(photo), cv2.COLOR_RGB2GRAY), sigma=2, mask=~hole)
    pixels = cv2.medianBlur(photo, 21).reshape(-1, 3).astype(np.float32)
    labels = np.empty((len(pixels), 1), np.int32)
    centres = cv2.kmeans(pixels, 3, labels, (3, 10, 1.0), 10, cv2.KMEANS_RANDOM_CENTERS)[2]
    cv2.medianBlur(centres.astype(np.uint8)[labels].reshape(photo.shape), 3)


def main() -> None:
    photo, hole = sample_square("coffee", 256), Strokes()(256, np.random.default_rng(0))
    large = cv2.resize(photo, (4000, 3000), interpolation=cv2.INTER_CUBIC)
    spot = np.zeros(large.shape[:2], bool)
    spot[1400:1600, 1900:2100] = True
    print("| Work | ms | Plain, ms | Ratio |\n|---|---|---|---|")

    shipped = [Inpainter.load(fast=fast) for fast in (True, False)]
    for name, image, mask, repeats in (
        ("256 px", photo, hole, 30),
        ("32 photos of 256 px", np.stack([photo] * 32), hole, 3),
        ("12 MP with a 200 px hole", large, spot, 5),
    ):
        fast, plain = (partial(inpainter, image, mask) for inpainter in shipped)
        compare(f"Shipped model, {name}", fast, plain, repeats)

    with tempfile.TemporaryDirectory() as folder:
        model, path = PicEC(Paper()), Path(folder, "paper.safetensors")
        model.trained = set(GENERATORS)  # time does not depend on the values
        save_model(model, path)
        fast, plain = (partial(Inpainter.load(path, fast=f), photo, hole) for f in (True, False))
        compare("Paper's model, 256 px", fast, plain, 3)

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    maps = partial(known_layers, to_unit(photo), hole)
    compare("Both input maps, 256 px, one core", maps, partial(usual_maps, photo, hole), 30)


if __name__ == "__main__":
    main()
