"""Every solver beside its published form, the whole command, and the tensor formats."""

import time
from functools import partial
from itertools import islice
from pathlib import Path

import inputs
import numpy as np
from plain_solvers import SOLVERS
from threadpoolctl import threadpool_limits
from timing import command, compared, comparisons, row, seconds, table

import lrtc
from lrtc.io import Options, Stored, read_tensor, write_tensor
from lrtc.settings import METHODS

ITERATIONS = 150
CLOSE = 0.05
"""In dB."""


def _psnr(result: np.ndarray, truth: np.ndarray) -> float:
    return float(-10 * np.log10(np.square(result.clip(0, 1) - truth).mean(axis=(0, 1))).mean())


def _published(name: str, truth: np.ndarray, missing: np.ndarray) -> list[tuple[float, float]]:
    """Seconds so far and PSNR after each iteration, with the faster number of threads."""

    def trial(threads: int | None) -> float:
        with threadpool_limits(threads, "blas"):
            return seconds(lambda: list(islice(SOLVERS[name](truth, missing), 2)))

    spent, curve = 0.0, []
    with threadpool_limits(min(1, None, key=trial), "blas"):
        started = time.perf_counter()
        for iterate in islice(SOLVERS[name](truth, missing), ITERATIONS):
            spent += time.perf_counter() - started
            curve.append((spent, _psnr(iterate, truth)))
            started = time.perf_counter()
    return curve


def solvers(_: Path) -> None:
    for shape in ((64, 64, 20), (144, 176, 30)):
        truth, missing = inputs.video(*shape) / 255, inputs.scattered(shape)
        columns = ("NumPy's dB", f"Seconds until within {CLOSE} dB", "Ratio")
        table(f"Solvers, {'x'.join(map(str, shape))}", "Method", "dB", "Seconds", *columns)
        curves = {name: _published(name, truth, missing) for name in SOLVERS}
        lrtc.complete(truth[:32, :32, :8], missing[:32, :32, :8])  # loads the networks
        for name in METHODS:
            if name == "dp3lrtc" and truth.size > 10**5:  # its 200 network passes take minutes
                continue
            started = time.perf_counter()
            result = lrtc.complete(truth, missing, name).data
            ours, peer = time.perf_counter() - started, ("", "", "")
            if curve := curves.get("tctv" if name == "auto" else name):
                final = curve[-1][1]
                theirs = next(spent for spent, psnr in curve if psnr > final - CLOSE)
                peer = (f"{final:.2f}", f"{theirs:.3g}", f"{theirs / ours:.1f}")
            row(f"`{name}`", f"{_psnr(result, truth):.2f}", ours, *peer)


def _complete(folder: Path, shape: tuple[int, int, int]) -> tuple[float, float]:
    np.save(data := folder / "data.npy", inputs.video(*shape))
    np.save(mask := folder / "mask.npy", inputs.scattered(shape))
    output = ("-o", folder / "out.npy", "--overwrite")
    return command("lrtc", "complete", data, "--missing", mask, *output)


def tensor_command(folder: Path) -> None:
    comparisons("`lrtc complete`")
    shape = (144, 176, 50)
    theirs, _ = _published("tnn", inputs.video(*shape) / 255, inputs.scattered(shape))[-1]
    ours, _ = _complete(folder, shape)
    compared("144x176x50, whole command", ours, f"{ITERATIONS} iterations of TNN", theirs)


def tensor_sizes(folder: Path) -> None:
    table("`lrtc complete` by size", "Shape", "Seconds", "GB")
    for shape in ((144, 176, 50), (512, 512, 31), (288, 352, 125)):
        row("x".join(map(str, shape)), *_complete(folder, shape))


def tensor_formats(folder: Path) -> None:
    table("Tensor files, seconds to write and read", "Format", "144x176x50", "288x352x125")
    clips = [inputs.video(144, 176, 50), inputs.video(288, 352, 125)]
    for suffix in (".npy", ".npz", ".mat", ".nii.gz", ".hdr", ".tif", ".mkv", ".yuv", ""):
        cells = []
        for clip in clips:
            path = folder / f"clip{clip.size}{suffix}"
            options = Options(size=(clip.shape[1], clip.shape[0]), pixel_format="gray")
            writing = seconds(partial(write_tensor, Stored(clip), path, options), warm=bool(suffix))
            cells.append(f"{writing:.2f}, {seconds(partial(read_tensor, path, options)):.2f}")
        row(suffix or "folder", *cells)
