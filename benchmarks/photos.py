"""Quality of a PIC-EC model beside OpenCV's Telea, and what each of its paths has learned.

python benchmarks/photos.py PHOTOS MASKS [--weights W] [--sheet FILE]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from picec import Inpainter, metrics
from picec.arrays import to_unit
from picec.demo import panels
from picec.files.reading import find_images, read_mask
from picec.fill import smooth_fill
from picec.guides import Example, example
from picec.masks import Squares, resize_hole
from picec.networks.model import PicEC
from picec.photos import central_square
from picec.sheets import write_sheet

SIZE = 256
COVERAGE = (0.1, 0.4)


def irregular_holes(folder: Path, count: int) -> list[np.ndarray]:
    holes = [resize_hole(read_mask(path), SIZE) for path in find_images(folder)]
    holes = [hole for hole in holes if COVERAGE[0] <= hole.mean() <= COVERAGE[1]]
    order = cycle(np.random.default_rng(0).permutation(len(holes)))
    return [holes[next(order)] for _ in range(count)]


def planes(image: np.ndarray) -> Tensor:
    return torch.from_numpy(to_unit(image)).permute(2, 0, 1)[None]


@torch.inference_mode()
def path_scores(model: PicEC, case: Example, other: Example) -> Iterator[tuple[str, Tensor]]:
    known, truth, hole = case
    result = model(known, hole)
    yield "edge F1", metrics.edge_scores(result.edges, truth.edges, hole)["f1"]
    # Without knowing where edges are, the best F1 comes from marking every pixel.
    yield "edge F1 by chance", metrics.edge_scores(hole.float(), truth.edges, hole)["f1"]
    for name, colors in (
        ("colour map", result.colors),
        ("smooth fill", smooth_fill(known.colors, hole)),
    ):
        yield f"{name}, l1 % to the true map", 100 * metrics.l1(colors, truth.colors, hole)
        yield f"{name}, PSNR to the true map", metrics.psnr(colors, truth.colors, hole)
    _, edges, colors = model(other.known, hole)
    for name, maps in {
        "its own maps": (result.edges, result.colors),
        "another photo's maps": (edges, colors),
        "another photo's edges": (edges, result.colors),
        "another photo's colours": (result.edges, colors),
        "the true maps": (truth.edges, truth.colors),
    }.items():
        image = model.image(known, *maps, hole).composite
        yield f"hole PSNR with {name}", metrics.psnr(image, truth.image, hole)


def measure(
    inpainter: Inpainter, photos: list[np.ndarray], holes: list[np.ndarray]
) -> dict[str, float]:
    scores = defaultdict(list)
    for index, (photo, hole) in enumerate(zip(photos, holes, strict=True)):
        # Neighbours in a sorted folder look alike, so the other photo comes from far away.
        pair = (photo, photos[index - len(photos) // 2])
        case, other = (default_collate([example(to_unit(image), hole)]) for image in pair)
        damaged = np.where(hole[..., None], np.uint8(0), photo)
        telea = cv2.inpaint(damaged, hole.view(np.uint8), 3, cv2.INPAINT_TELEA)
        for name, fill in (("Telea", telea), ("picec", inpainter(damaged, hole))):
            scores[f"hole PSNR, {name}"].append(
                metrics.psnr(planes(fill), planes(photo), case.hole)
            )
            scores[f"SSIM, {name}"].append(metrics.ssim(planes(fill), planes(photo)))
        for name, value in path_scores(inpainter.runner.model, case, other):
            scores[name].append(value)
    return {name: torch.cat(values).mean().item() for name, values in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("masks", type=Path, help="those that hide 10 to 40 %% are used")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--sheet", type=Path, help="a picture of every tenth case")
    arguments = parser.parse_args()

    inpainter, rng = Inpainter.load(arguments.weights, "cpu"), np.random.default_rng(0)
    photos = [central_square(path, SIZE) for path in find_images(arguments.photos)]
    irregular = irregular_holes(arguments.masks, len(photos))
    squares = [Squares((96 / SIZE, 96 / SIZE))(SIZE, rng) for _ in photos]
    columns = [measure(inpainter, photos, holes) for holes in (irregular, squares)]
    print(f"| {len(photos)} photos | Masks, {np.mean(irregular):.0%} hidden | 96 px square |")
    print("|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]:.3f} | {columns[1][name]:.3f} |")
    if arguments.sheet:
        cases = list(zip(photos, irregular, strict=True))[::10]
        write_sheet([panels(inpainter, *case) for case in cases], arguments.sheet)


if __name__ == "__main__":
    main()
