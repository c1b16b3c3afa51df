"""Removing a logo and a walker from a panning clip, through the command. Prints Markdown."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from inputs import photo
from timing import command, row, seconds, table

from lrtc.benchmark.peers import run_peer
from lrtc.benchmark.scores import flicker
from lrtc.problem.patterns import logo_and_walker


def pan(height: int, width: int, frames: int) -> np.ndarray:
    """Bytes, height x width x 3 x frames: a camera that pans, turns and zooms, with noise."""
    scene, rng, views = photo(2 * height, 2 * width), np.random.default_rng(0), []
    for frame in range(frames):
        motion = np.asarray(
            cv2.getRotationMatrix2D((width, height), 0.03 * frame, 1 + 0.001 * frame), float
        )
        motion[:, 2] -= np.array([width * (0.3 + 0.0083 * frame), height / 2 + 0.4 * frame])
        view = cv2.warpAffine(
            scene, motion, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
        )
        views.append(
            (view + 1.5 * rng.standard_normal(view.shape, np.float32))
            .round()
            .clip(0, 255)
            .astype(np.uint8)
        )
    return np.stack(views, axis=3)


def removal(folder: Path, height: int = 720, frames: int = 30) -> None:
    clip = pan(height, height * 16 // 9, frames)
    holes = logo_and_walker((*clip.shape[:2], frames), np.random.default_rng(0))
    missing = holes[:, :, None].repeat(3, axis=2)
    data, mask, output = (folder / f"{name}.npy" for name in ("clip", "holes", "completed"))
    np.save(data, np.where(missing, 0, clip))
    np.save(mask, missing)
    truth, results = clip / np.float32(255), []

    def scores(result: np.ndarray) -> tuple[float, float]:
        error = float(np.square(result[missing] - truth[missing]).mean())
        return -10 * float(np.log10(error)), flicker(result, truth, missing)

    title = f"A logo and a walker in {frames} frames of {height}p"
    table(title, "Work", "Seconds", "GB", "PSNR in the holes", "Flicker")
    cost = command("lrtc", "complete", data, "--missing", mask, "-o", output)
    row("`lrtc complete`", *cost, *scores(np.load(output) / np.float32(255)))
    took = seconds(lambda: results.append(run_peer("align_copy", truth, missing)))
    row("Align and copy", took, "", *scores(results[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument("--frames", type=int, default=30)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        removal(Path(folder), options.height, options.frames)


if __name__ == "__main__":
    main()
