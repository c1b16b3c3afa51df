"""Hole PSNR and time of each `lrtc` method on videos with fixed and moving holes.

python benchmarks/videos.py CLIP.npy ... [--weights W] [--frames N] [--seeds N]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from lrtc import complete
from lrtc.files import read_tensor
from lrtc.patterns import video_holes
from lrtc.settings import METHODS

COMPARED = {name: METHODS[name] for name in ("inpaint", "tnn")} | {
    "dap, generator off": replace(METHODS["dap"], trust=0),
    "dap": METHODS["dap"],
}


def measure(clip: np.ndarray, seed: int, weights: Path | None) -> list[tuple[float, float]]:
    """Each method's PSNR over the missing entries of a clip of bytes, and its seconds."""
    missing, scores = video_holes(clip.shape, np.random.default_rng(seed)), []
    for method in COMPARED.values():
        start = time.perf_counter()
        result = complete(
            clip * ~missing, missing, method, weights=weights if method.prior else None
        )
        scores.append((cv2.PSNR(result.data[missing], clip[missing]), time.perf_counter() - start))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+", help="uint8, height x width x frames")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3, help="placements of the holes to average")
    arguments = parser.parse_args()

    def row(name: str, values: np.ndarray) -> None:
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in values)} |", flush=True)

    print(f"| Clip | {' | '.join(COMPARED)} |\n|---{'|---' * len(COMPARED)}|")
    table = []
    for path in arguments.clips:
        clip = read_tensor(path).pixels[..., : arguments.frames]
        table.append(
            np.mean(
                [measure(clip, seed, arguments.weights) for seed in range(arguments.seeds)], axis=0
            )
        )
        row(path.stem, table[-1][:, 0])
    for name, values in zip(("mean", "seconds"), np.mean(table, axis=0).T, strict=True):
        row(name, values)


if __name__ == "__main__":
    main()
