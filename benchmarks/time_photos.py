"""Inpainting from Python and from the command line, and the image formats."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import inputs
import numpy as np
import torch
from PIL import Image
from plain_networks import plain
from timing import command, compared, comparisons, row, seconds, table
from torch.utils.flop_counter import FlopCounterMode

from picec import Inpainter
from picec.cli.main import main
from picec.data.samples import sample_photos
from picec.evaluation.cases import Sample
from picec.evaluation.methods import patchmatch
from picec.inference.pictures import Damaged
from picec.inference.runner import Runner, network_inputs
from picec.io.picture import Picture
from picec.io.reading import read_picture
from picec.io.writing import write_picture
from picec.networks.model import PicEC
from picec.networks.paper import Paper
from picec.utils.arrays import to_unit


def _one_pass(runner: Runner) -> Callable[[], object]:
    picture = Damaged(to_unit(inputs.photo(256, 256)), inputs.strokes(0))
    return torch.inference_mode()(partial(runner.model, *network_inputs([picture], runner.device)))


def photos(folder: Path) -> None:
    comparisons("Photos")
    shipped = Inpainter.load(device="cpu")
    device, model = shipped.runner.device, PicEC(Paper())  # time does not depend on its values
    plain_pass = seconds(_one_pass(Runner(plain(model), device, fast=False)), 3, warm=True)
    fast_pass = seconds(_one_pass(fast := Runner(model, device)), 3, warm=True)
    compared("`model=paper`, 256 px", fast_pass, "Plain float32", plain_pass)

    folders = inputs.photo_folders(folder, 128, 256)
    whole = command("picec", "inpaint", *folders, "-o", folder / "out", "--device=cpu").seconds
    compared("128 photos of 256 px, whole command", whole, "128 of those passes", 128 * plain_pass)

    pictures = [inputs.photo(256, 256, name) for name in sample_photos()]
    cases = [Sample("", photo, inputs.strokes(n), photo) for n, photo in enumerate(pictures)]
    if find_spec("patchmatch"):
        ours = seconds(lambda: [shipped(case.damaged, case.hole) for case in cases], 3, warm=True)
        theirs = seconds(lambda: list(map(patchmatch, cases)))
        compared("One call, 256 px", ours / len(cases), "PatchMatch", theirs / len(cases))

    large, mask, output = folder / "large.jpg", folder / "large.png", folder / "repaired.jpg"
    Image.fromarray(inputs.photo(4000, 6000)).save(large, quality=92)
    Image.fromarray(inputs.discs(4000, 6000, 3, 200)).save(mask)
    line = ["inpaint", str(large), str(mask), "-o", str(output), "--overwrite", "--device=cpu"]
    copying = seconds(lambda: write_picture(read_picture(large), output), 3)
    repairing = seconds(partial(main, line), 3)
    compared("24 MP JPEG, three holes of 200 px", repairing, "Reading and writing it", copying)

    table("Share of the matrix-multiply rate", "Networks", "G multiply-adds", "Share, %")
    square = torch.randn(2048, 2048, dtype=next(model.parameters()).dtype)
    peak = 2048**3 / seconds(lambda: square @ square, 5, warm=True)
    for name, runner in (("Shipped", shipped.runner), ("`model=paper`", fast)):
        with FlopCounterMode(display=False) as counter:
            _one_pass(runner)()
        work = counter.get_total_flops() / 2
        row(name, work / 1e9, round(100 * work / seconds(_one_pass(runner), 5) / peak))


def _dust(height: int, width: int, count: int) -> np.ndarray:
    hole = np.zeros((height, width), bool)
    for top, left in np.random.default_rng(0).integers((height - 4, width - 4), size=(count, 2)):
        hole[top : top + 4, left : left + 4] = True
    return hole


def photo_sizes(folder: Path) -> None:
    table("`picec inpaint` by size", "Input", "Seconds", "GB")
    row("`--help`", *command("picec", "--help"))
    photo, mask = folder / "photo.jpg", folder / "mask.png"
    for height, width, count, side in (
        (256, 256, 1, 96),
        (4000, 6000, 3, 200),
        (4000, 6000, 1, 2000),
        (8000, 12500, 3, 200),
    ):
        Image.fromarray(inputs.photo(height, width)).save(photo, quality=92)
        Image.fromarray(inputs.discs(height, width, count, side)).save(mask)
        cost = command("picec", "inpaint", photo, mask, "-o", folder / "out.jpg", "--overwrite")
        row(f"{width}x{height} JPEG, {count} x {side} px", *cost)
    Image.fromarray(inputs.photo(4000, 6000)).save(photo, quality=92)
    for count in (100, 1000):
        Image.fromarray(_dust(4000, 6000, count)).save(mask)
        cost = command("picec", "inpaint", photo, mask, "-o", folder / "out.jpg", "--overwrite")
        row(f"6000x4000 JPEG, {count:,} specks of 4 px", *cost)
    for count in (1000, 10_000):
        folders = inputs.photo_folders(root := folder / str(count), count, 32)
        row(f"{count:,} photos of 32 px", *command("picec", "inpaint", *folders, "-o", root / "o"))


def photo_formats(folder: Path) -> None:
    table("Image files, seconds to write and read", "Format", "256x256", "3000x2000")
    for suffix in (".jpg", ".png", ".tif", ".webp", ".heic", ".avif", ".bmp"):
        cells = []
        for pixels in (inputs.photo(256, 256), inputs.photo(2000, 3000)):
            noisy = pixels ^ np.random.default_rng(0).integers(4, size=pixels.shape, dtype=np.uint8)
            writing = seconds(partial(write_picture, Picture(noisy), path := folder / f"a{suffix}"))
            cells.append(f"{writing:.2f}, {seconds(partial(read_picture, path)):.2f}")
        row(suffix, *cells)
