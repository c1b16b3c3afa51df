"""Other people's inpainters, such as LaMa, MI-GAN or DeepFill v2, from ONNX files."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
import torch
from torch import Tensor

from picec.data.samples import sample_square
from picec.errors import InputError, describe
from picec.inference.pictures import Damaged, Fill
from picec.inference.steering import pinned
from picec.utils.arrays import cast, to_unit

RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))
MASKS = ((0.0, 1.0), (1.0, 0.0), (255.0, 0.0), (0.0, 255.0))
CENTRED_MASK = (0.5, -0.5)
"""MI-GAN's, which comes before the picture."""
DTYPES = {"float": "f4", "float16": "f2", "double": "f8", "uint8": "u1", "bool": "?"}
SIDE_MULTIPLE = 32
FREE_SIDE = 768
"""The tile for a model that takes any size."""
GOOD_TRIAL_ERROR, WORST_TRIAL_ERROR = 0.09, 0.18
"""The RMS errors in the trial's thin scratches of a model that surely fills them, and that may."""


class Convention(NamedTuple):
    image: tuple[float, float]
    """The input's black and white."""
    mask: tuple[float, float]
    """The mask's values where known and where missing."""
    output: tuple[float, float]


class OnnxInpainter:
    """A model of a picture and a mask, as two inputs or as the channels of one.

    ONNX records neither the range of values nor which way round the mask is, and a wrong guess
    gives garbage without an error. So the usual conventions are tried on a sample photo.
    """

    def __init__(self, path: Path) -> None:
        path.stat()
        self.path = path
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # its errors are raised as well as logged
        options.intra_op_num_threads = torch.get_num_threads()
        try:
            self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base class
            raise InputError(f"{path} is not an ONNX model: {describe(error)}") from error
        self.inputs = self.session.get_inputs()
        if len(self.inputs) not in (1, 2) or any(len(entry.shape) != 4 for entry in self.inputs):
            names = ", ".join(entry.name for entry in self.inputs)
            raise InputError(f"{path} must take a batch of pictures and their masks, not {names}")
        self.channels_last = self.inputs[0].shape[1] not in range(1, 6)
        self.inputs.sort(
            key=lambda entry: (self._shape(entry)[2] == 1, "mask" in entry.name.lower())
        )
        height, width, self.channels = self._shape(self.inputs[0])
        self.grey = self.channels in (1, 2)
        self.size = (height, width) if isinstance(height, int) and isinstance(width, int) else None
        self.convention = self._try_conventions()

    def _shape(self, entry: Any) -> list[Any]:
        return entry.shape[1:] if self.channels_last else [*entry.shape[2:], entry.shape[1]]

    def _try_conventions(self) -> Convention:
        photo = to_unit(sample_square("coffee", 128))
        photo = photo.mean(axis=2, keepdims=True) if self.grey else photo
        hole = np.zeros(photo.shape[:2], bool)
        hole[16:-16, 30:34] = hole[70:74, 16:-16] = True
        errors = {}
        for mask in [CENTRED_MASK, *MASKS] if self.channels == 4 else MASKS:
            raws = [self._run(photo, hole, Convention(image, mask, image)) for image in RANGES]
            for (image, raw), (low, high) in product(zip(RANGES, raws, strict=True), RANGES):
                squares = np.square((raw.astype(float) - low) / (high - low) - photo)[hole]
                errors[Convention(image, mask, (low, high))] = np.nan_to_num(squares.mean(), nan=9)
            if min(errors.values()) < GOOD_TRIAL_ERROR**2:  # a large model takes seconds a try
                break
        best = min(errors, key=errors.__getitem__)
        if errors[best] > WORST_TRIAL_ERROR**2:
            raise InputError(f"{self.path} does not inpaint a sample photo in any usual convention")
        return best

    def _arranged(self, image: np.ndarray, mask: np.ndarray, first: bool) -> Iterator[np.ndarray]:
        """The model's inputs. `first` puts the mask before the picture."""
        if self.channels == 5:  # DeepFill v2's ones show it where the padding starts
            yield np.dstack([image, np.ones_like(mask), mask])
        elif len(self.inputs) == 1 or self.channels == 4:
            yield np.dstack([mask, image] if first else [image, mask])
        else:
            yield image
        if len(self.inputs) == 2:
            yield mask.repeat(3, axis=2) if self._shape(self.inputs[1])[2] == 3 else mask

    def _run(self, picture: np.ndarray, hole: np.ndarray, convention: Convention) -> np.ndarray:
        """The model's raw output for (H, W, C). A model of fixed size sees a larger one shrunk."""
        height, width = hole.shape
        rows, columns = self.size or (side + -side % SIDE_MULTIPLE for side in hole.shape)
        inner = (min(width, columns), min(height, rows))
        image, hidden = (
            np.pad(
                np.atleast_3d(
                    cv2.resize(x.astype(np.float32), inner, interpolation=cv2.INTER_AREA)
                ),
                ((0, rows - inner[1]), (0, columns - inner[0]), (0, 0)),
                "symmetric",
            )
            for x in (np.where(hole[..., None], 0, picture), hole)
        )
        low, high = convention.image
        image = np.where(hidden > 0, 0, low + image * (high - low))
        mask = np.where(hidden > 0, convention.mask[1], convention.mask[0])
        feeds, values = {}, self._arranged(image, mask, convention.mask == CENTRED_MASK)
        try:
            for entry, value in zip(self.inputs, values, strict=True):
                value = cast(value, np.dtype(DTYPES[entry.type.removeprefix("tensor(")[:-1]]))
                value = value if self.channels_last else np.moveaxis(value, 2, 0)
                feeds[entry.name] = value[None]
            output = self.session.run(None, feeds)[-1][0].astype(np.float32)
            output = output if output.shape[:2] == (rows, columns) else np.moveaxis(output, 0, 2)
            return np.atleast_3d(cv2.resize(output[: inner[1], : inner[0]], (width, height)))
        except Exception as error:
            raise InputError(f"{self.path} fails on a picture: {describe(error)}") from error

    def fill(self, picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
        """Of a `picture` (H, W, 1 or 3) in [0, 1], with a boolean `hole` (H, W)."""
        if self.grey and picture.shape[2] == 3:
            return np.dstack([self.fill(plane, hole) for plane in np.dsplit(picture, 3)])
        given = np.broadcast_to(picture, (*hole.shape, 1 if self.grey else 3))
        low, high = self.convention.output
        fill = (self._run(given, hole, self.convention) - low) / (high - low)
        if not np.isfinite(fill[hole]).all():
            raise InputError(f"{self.path} gives values that are not finite")
        fill = fill if picture.shape[2] == 3 else fill.mean(axis=2, keepdims=True)
        return np.where(hole[..., None], fill.clip(0, 1), picture)

    def __call__(self, pictures: Tensor, holes: Tensor) -> Tensor:
        """Fills `pictures` (N, 1 or 3, H, W) in [0, 1] in their `holes` (N, 1, H, W)."""
        fills = map(self.fill, pictures.movedim(1, 3).cpu().numpy(), holes[:, 0].cpu().numpy())
        return torch.from_numpy(np.stack([*fills])).movedim(3, 1).to(pictures)


class OnnxNetwork:
    """An ONNX inpainter in the place of PIC-EC's networks. It is never given a shrunk picture."""

    guided = False

    def __init__(self, path: Path) -> None:
        self.model = OnnxInpainter(path)
        self.side = min(self.model.size or [FREE_SIDE])
        self.reach = self.side // 4

    def takes(self, shape: tuple[int, ...]) -> bool:
        return bool(np.less_equal(shape, self.model.size or FREE_SIDE).all())

    def __call__(self, pictures: Sequence[Damaged]) -> list[Fill]:
        return [Fill(self.model.fill(p.image, p.hole)) for p in map(pinned, pictures)]
