"""The inpainters that can be compared. Each gives RGB bytes for a case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from skimage.restoration import inpaint_biharmonic
from torch.utils.data import default_collate

from picec.errors import InputError
from picec.evaluation.cases import Sample
from picec.evaluation.settings import Evaluation
from picec.guides.inputs import example
from picec.inference.inpainter import Inpainter
from picec.io.reading import find_images, read_rgb
from picec.networks.model import SIDE_MULTIPLE
from picec.networks.weights import RUN_WEIGHTS
from picec.utils.arrays import size_text, to_bytes, to_unit

Method = Callable[[Sample], np.ndarray]


def opencv(flag: int, case: Sample) -> np.ndarray:
    return cv2.inpaint(case.damaged, case.hole.view(np.uint8), 3, flag)


def biharmonic(case: Sample) -> np.ndarray:
    return to_bytes(inpaint_biharmonic(to_unit(case.damaged), case.hole, channel_axis=2))


def patchmatch(case: Sample) -> np.ndarray:
    from patchmatch import patch_match

    if not patch_match.patchmatch_available:
        raise InputError("PyPatchMatch could not compile; it needs OpenCV's headers and a compiler")
    patch_match.set_random_seed(0)
    return np.array(patch_match.inpaint(case.damaged, case.hole.view(np.uint8), patch_size=3))


CLASSICAL: dict[str, Method] = {
    "telea": partial(opencv, cv2.INPAINT_TELEA),
    "navier_stokes": partial(opencv, cv2.INPAINT_NS),
    "biharmonic": biharmonic,
    "patchmatch": patchmatch,
}


def _as_picture(batch: torch.Tensor) -> np.ndarray:
    return to_bytes(batch[0].movedim(0, 2).cpu().numpy())


def _full(inpainter: Inpainter, case: Sample) -> np.ndarray:
    return inpainter(case.damaged, case.hole)


def _one_pass(inpainter: Inpainter, case: Sample) -> np.ndarray:
    return inpainter.one_pass(case.damaged, case.hole)


def _leaking(inpainter: Inpainter, case: Sample) -> np.ndarray:
    runner = inpainter.runner
    known, _, hole = default_collate([example(to_unit(case.given), case.hole, leaking=True)])
    with torch.inference_mode():
        layers = type(known)(*(layer.to(runner.device) for layer in known))
        return _as_picture(runner.model(layers, hole.to(runner.device)).image)


class Protocol(NamedTuple):
    """A way to run a PIC-EC model."""

    run: Callable[[Inpainter, Sample], np.ndarray]
    suffix: str
    """It follows the model's name at the head of the column."""
    note: str


PROTOCOLS = {
    "full": Protocol(
        _full, "", "as picec inpaint runs it, with deep holes coarse to fine and copied texture"
    ),
    "paper": Protocol(
        _one_pass,
        " (one pass)",
        "the paper's protocol, one pass at the picture's own size with no post-processing",
    ),
    "leaking": Protocol(
        _leaking,
        " (leaking maps)",
        "one pass, with input maps that were cut from the intact photo, as in the paper",
    ),
}


@dataclass
class Model:
    inpainter: Inpainter
    protocol: Protocol

    def __call__(self, case: Sample) -> np.ndarray:
        return self.protocol.run(self.inpainter, case)


class Onnx:
    def __init__(self, path: Path) -> None:
        from picec.inference.onnx import OnnxInpainter

        self.model = OnnxInpainter(path)

    def __call__(self, case: Sample) -> np.ndarray:
        image = torch.from_numpy(to_unit(case.damaged)).movedim(2, 0)
        return _as_picture(self.model(image[None], torch.from_numpy(case.hole)[None, None]))


class Outputs:
    """Another tool's results, each under its exported case's name with any image suffix."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = {
            path.relative_to(folder).with_suffix("").as_posix(): path
            for path in find_images(folder)
        }

    def __call__(self, case: Sample) -> np.ndarray:
        if case.name not in self.files:
            raise InputError(f"{self.folder} has no result called {case.name}.png")
        result = read_rgb(self.files[case.name], 2**16)
        if result.shape != case.truth.shape:
            found, wanted = size_text(result.shape), size_text(case.truth.shape)
            raise InputError(f"{self.files[case.name]} is {found}, not {wanted}")
        return result


def build_methods(settings: Evaluation) -> dict[str, Method]:
    """By the head of each one's column."""
    protocols = ["leaking"] if settings.data.leaking_maps else settings.protocols
    if "patchmatch" in settings.methods and not find_spec("patchmatch"):
        raise InputError("the method patchmatch needs `pip install pypatchmatch`")
    methods: dict[str, Method] = {}

    def add_model(name: str, source: str | Path | None) -> None:
        if settings.data.leaking_maps and settings.data.size % SIDE_MULTIPLE:
            raise InputError(f"leaking maps need a data.size that is a multiple of {SIDE_MULTIPLE}")
        inpainter = Inpainter.load(source, settings.device)
        for protocol in map(PROTOCOLS.__getitem__, protocols):
            methods[name + protocol.suffix] = Model(inpainter, protocol)

    for name in settings.methods:
        if name in CLASSICAL:
            methods[name] = CLASSICAL[name]
        else:
            add_model(name, settings.weights)
    for name, source in settings.compare.items():
        path = Path(source).expanduser()
        if path.is_dir() and not (path / RUN_WEIGHTS).exists():
            methods[name] = Outputs(path)
        elif path.suffix == ".onnx":
            methods[name] = Onnx(path)
        else:
            add_model(name, path)
    return methods
