"""Other people's inpainters, such as LaMa or DeepFill v2, from ONNX files."""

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
from picec.utils.arrays import cast, to_unit

RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))
DTYPES = {"float": "f4", "float16": "f2", "double": "f8", "uint8": "u1", "bool": "?"}
SIDE_MULTIPLE = 32
WORST_TRIAL_ERROR = 0.18
"""The RMS error past which a model cannot be said to fill the trial's thin scratches."""


class Convention(NamedTuple):
    image: tuple[float, float]
    """The input's black and white."""
    mask: tuple[float, float]
    """The mask's values where known and where missing."""
    output: tuple[float, float]


class OnnxInpainter:
    """A model of a picture and a mask, as two inputs or as one with the mask as a last channel.

    ONNX records neither the range of values nor which way round the mask is, and a wrong guess
    gives garbage without an error. So each usual convention is tried once on a sample photo.
    """

    def __init__(self, path: Path) -> None:
        path.stat()
        self.path = path
        onnxruntime.disable_telemetry_events()
        try:
            self.session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base class
            raise InputError(f"{path} is not an ONNX model: {describe(error)}") from error
        self.inputs = self.session.get_inputs()
        if len(self.inputs) > 2 or any(len(entry.shape) != 4 for entry in self.inputs):
            raise InputError(f"{path} must take a batch of pictures and their masks")
        self.channels_last = self.inputs[0].shape[1] not in (1, 2, 3, 4)
        self.inputs.sort(
            key=lambda entry: (self._shape(entry)[2] == 1, "mask" in entry.name.lower())
        )
        height, width, channels = self._shape(self.inputs[0])
        self.grey = channels in (1, 2)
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
        for image, mask in product(RANGES, [(0, 1), (1, 0), (0, 255), (255, 0)]):
            raw = self._run(photo, hole, Convention(image, mask, image))
            for low, high in RANGES:
                squares = np.square((raw - low) / (high - low) - photo)[hole]
                errors[Convention(image, mask, (low, high))] = np.nan_to_num(squares.mean(), nan=9)
        best = min(errors, key=errors.__getitem__)
        if errors[best] > WORST_TRIAL_ERROR**2:
            raise InputError(f"{self.path} does not inpaint a sample photo in any usual convention")
        return best

    def _run(self, picture: np.ndarray, hole: np.ndarray, convention: Convention) -> np.ndarray:
        """The model's raw output for (H, W, C). A model of fixed size sees a larger one shrunk."""
        height, width = hole.shape
        rows, columns = self.size or (side + -side % SIDE_MULTIPLE for side in hole.shape)
        planes: Any = np.dstack([np.where(hole[..., None], 0, picture), hole]).astype(np.float32)
        inner = (min(width, columns), min(height, rows))
        planes = cv2.resize(planes, inner, interpolation=cv2.INTER_AREA)
        planes = np.pad(
            planes, ((0, rows - inner[1]), (0, columns - inner[0]), (0, 0)), "symmetric"
        )
        hidden = planes[..., -1:] > 0
        low, high = convention.image
        image = np.where(hidden, 0, low + planes[..., :-1] * (high - low))
        mask = np.where(hidden, convention.mask[1], convention.mask[0])
        feeds = {}
        values = [image, mask] if len(self.inputs) == 2 else [np.dstack([image, mask])]
        try:
            for entry, value in zip(self.inputs, values, strict=True):
                if self._shape(entry)[2] == 3:
                    value = np.broadcast_to(value, (rows, columns, 3))
                value = cast(value, np.dtype(DTYPES[entry.type.removeprefix("tensor(")[:-1]]))
                value = value if self.channels_last else np.moveaxis(value, 2, 0)
                feeds[entry.name] = value[None]
            output = self.session.run(None, feeds)[-1][0].astype(np.float32)
            output = output if output.shape[:2] == (rows, columns) else np.moveaxis(output, 0, 2)
            return np.atleast_3d(cv2.resize(output[: inner[1], : inner[0]], (width, height)))
        except Exception as error:
            raise InputError(f"{self.path} fails on a picture: {describe(error)}") from error

    def __call__(self, pictures: Tensor, holes: Tensor) -> Tensor:
        """Fills `pictures` (N, 1 or 3, H, W) in [0, 1] in their `holes` (N, 1, H, W)."""
        if self.grey and pictures.shape[1] == 3:
            return torch.cat([self(channel, holes) for channel in pictures.split(1, dim=1)], dim=1)
        low, high = self.convention.output
        inputs = pictures.expand(-1, 1 if self.grey else 3, -1, -1).movedim(1, 3).cpu().numpy()
        cases = zip(inputs, holes[:, 0].cpu().numpy(), strict=True)
        raw = np.stack([self._run(picture, hole, self.convention) for picture, hole in cases])
        fill = ((torch.from_numpy(raw) - low) / (high - low)).movedim(3, 1).to(pictures.device)
        fill = fill if pictures.shape[1] == 3 else fill.mean(dim=1, keepdim=True)
        return torch.where(holes, fill, pictures)
