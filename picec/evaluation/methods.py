"""The inpainters that can be compared. Each gives RGB bytes for a case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.restoration import inpaint_biharmonic
from torch.utils.data import default_collate

from picec.errors import InputError
from picec.evaluation.cases import Case
from picec.evaluation.settings import Evaluation
from picec.guides.inputs import example
from picec.inference.inpainter import Inpainter
from picec.io.reading import find_images, read_rgb
from picec.networks.weights import RUN_WEIGHTS
from picec.utils.arrays import size_text, to_bytes, to_unit

Method = Callable[[Case], np.ndarray]


def opencv(flag: int, case: Case) -> np.ndarray:
    return cv2.inpaint(case.damaged, case.hole.view(np.uint8), 3, flag)


def biharmonic(case: Case) -> np.ndarray:
    return to_bytes(inpaint_biharmonic(to_unit(case.damaged), case.hole, channel_axis=2))


def patchmatch(case: Case) -> np.ndarray:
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


@dataclass
class Model:
    inpainter: Inpainter
    leaking: bool

    def __call__(self, case: Case) -> np.ndarray:
        if not self.leaking:
            return self.inpainter(case.damaged, case.hole)
        runner = self.inpainter.runner
        known, _, hole = default_collate([example(to_unit(case.given), case.hole, leaking=True)])
        with torch.inference_mode():
            layers = type(known)(*(layer.to(runner.device) for layer in known))
            return _as_picture(runner.model(layers, hole.to(runner.device)).image)


class Onnx:
    def __init__(self, path: Path) -> None:
        from picec.inference.onnx import OnnxInpainter

        self.model = OnnxInpainter(path)

    def __call__(self, case: Case) -> np.ndarray:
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

    def __call__(self, case: Case) -> np.ndarray:
        if case.name not in self.files:
            raise InputError(f"{self.folder} has no result called {case.name}.png")
        result = read_rgb(self.files[case.name], 2**16)
        if result.shape != case.truth.shape:
            found, wanted = size_text(result.shape), size_text(case.truth.shape)
            raise InputError(f"{self.files[case.name]} is {found}, not {wanted}")
        return result


def build_methods(settings: Evaluation) -> dict[str, Method]:
    def model(source: str | Path | None) -> Method:
        return Model(Inpainter.load(source, settings.device), settings.data.leaking_maps)

    if "patchmatch" in settings.methods and not find_spec("patchmatch"):
        raise InputError("the method patchmatch needs `pip install pypatchmatch`")
    methods = {name: CLASSICAL.get(name) or model(settings.weights) for name in settings.methods}
    for name, source in settings.compare.items():
        path = Path(source).expanduser()
        if path.is_dir() and not (path / RUN_WEIGHTS).exists():
            methods[name] = Outputs(path)
        else:
            methods[name] = Onnx(path) if path.suffix == ".onnx" else model(path)
    return methods
