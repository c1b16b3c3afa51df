"""Inpainting with a trained model."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from picec.errors import InputError
from picec.guides.inputs import known_layers
from picec.inference.batch import Batch
from picec.inference.canvas import Canvas, Part
from picec.inference.hub import onnx_file
from picec.inference.multiscale import Pyramid
from picec.inference.pictures import Damaged, Fill, Network
from picec.inference.pipeline import Pipeline
from picec.inference.regions import Region
from picec.inference.runner import Runner
from picec.networks.model import PicEC
from picec.networks.weights import load_model
from picec.utils.device import pick_device

ImageT = TypeVar("ImageT")
Device = str | torch.device | None
Filler = Callable[[Sequence[Damaged]], list[Fill]]


class Inpainted(NamedTuple, Generic[ImageT]):
    image: ImageT
    edges: np.ndarray
    """(H, W) float32: 0 or 1 outside the hole, and between them inside."""
    colors: np.ndarray
    """(H, W, 3) float32 in [0, 1]."""


class Inpainter:
    """A model that is loaded once and called many times.

    An image is a NumPy array, a PIL image or a torch tensor, with 1 to 4 channels first or last,
    or a batch of them. The mask marks what is missing; NaN and `numpy.ma` mark it too. The result
    has the image's kind, type and layout, and its known pixels unchanged. `edges` and `colors`
    are drawings, (H, W) or (H, W, C), that the fill follows. Each `seed` gives another fill.
    """

    def __init__(self, network: Network, texture: bool = True) -> None:
        self.network, self.texture = network, texture

    @classmethod
    def load(
        cls,
        weights: str | Path | None = None,
        device: Device = None,
        *,
        fast: bool = True,
        texture: bool = True,
    ) -> Self:
        """From a weight file or a training run, by default the shipped model on a GPU if any.

        `fast=False` runs the networks as they were trained, in float32. `texture=False` leaves
        out the borrowed texture, for a smoother fill with a smaller squared error.

        `weights` may also be an ONNX inpainter: a file, or OWNER/NAME on huggingface.co.
        """
        if weights is not None and (path := onnx_file(weights)):
            from picec.inference.onnx import OnnxNetwork

            if pick_device(device or "cpu").type != "cpu":
                raise InputError(f"an ONNX inpainter runs on the CPU, not on {device}")
            return cls(OnnxNetwork(path), texture)
        model = check_trained(load_model(weights), weights)
        return cls.from_model(model, device, fast=fast, texture=texture)

    @classmethod
    def from_model(
        cls, model: PicEC, device: Device = None, *, fast: bool = True, texture: bool = True
    ) -> Self:
        """From a model that is already in memory, which it takes over."""
        return cls(Runner(check_trained(model), pick_device(device), fast), texture)

    @property
    def runner(self) -> Runner:
        """The PIC-EC networks, for what another inpainter cannot do."""
        if not isinstance(self.network, Runner):
            raise InputError("an ONNX inpainter has no edge or colour maps")
        return self.network

    def __call__(
        self,
        image: ImageT,
        mask: Any = None,
        *,
        edges: Any = None,
        colors: Any = None,
        seed: int = 0,
    ) -> ImageT:
        batch = Batch(image, mask)
        canvases = [Canvas(*case, edges=edges, colors=colors, seed=seed) for case in batch.cases]
        return batch.restore(self.fill(canvases))

    def with_maps(
        self,
        image: ImageT,
        mask: Any = None,
        *,
        edges: Any = None,
        colors: Any = None,
        seed: int = 0,
    ) -> Inpainted[ImageT]:
        """The same result for one image, with the edge and colour maps that guided it."""
        batch = Batch(image, mask)
        if len(batch.cases) != 1:
            raise InputError("with_maps takes one image, not a batch")
        canvas = Canvas(*batch.cases[0], edges=edges, colors=colors, seed=seed)
        pixels, *maps = self.fill_with_maps(canvas)
        return Inpainted(batch.restore([pixels]), *maps)

    def one_pass(self, image: ImageT, mask: Any = None) -> ImageT:
        """The paper's protocol: the networks see the whole image once, and nothing follows."""
        batch = Batch(image, mask)
        canvases = [Canvas(*case) for case in batch.cases]
        parts = [[*canvas.plain_parts()] for canvas in canvases]
        return batch.restore(_repaired(canvases, parts, self.network))

    def fill_tensors(self, pictures: Tensor, holes: Tensor) -> Tensor:
        """The networks' fill, without texture, of `pictures` (N, 1 or 3, H, W) in [0, 1].

        Each needs a pixel outside its boolean hole in `holes` (N, 1, H, W).
        """
        low = pictures.masked_fill(holes, 1).amin(dim=(2, 3), keepdim=True)
        high = pictures.masked_fill(holes, 0).amax(dim=(2, 3), keepdim=True)
        # The networks see no edges in a picture that is nearly black.
        white = high.amax(dim=1, keepdim=True)
        white = torch.where(white > 0.1, 1, white.clamp_min(1e-12))
        images = (pictures / white).detach().float().expand(-1, 3, -1, -1).movedim(1, 3)
        cases = map(Damaged, images.contiguous().cpu().numpy(), holes[:, 0].cpu().numpy())
        fills = Pyramid(self.network, textured=False)(list(cases))
        rgb = torch.from_numpy(np.stack([fill.image for fill in fills])).to(pictures).movedim(3, 1)
        filled = white * (rgb if pictures.shape[1] == 3 else rgb.mean(dim=1, keepdim=True))
        return torch.where(holes, filled.clamp(low, high), pictures)

    def fill(self, canvases: Sequence[Canvas]) -> list[np.ndarray]:
        """The repaired pixels of each canvas."""
        parts = [canvas.parts(canvas.regions) for canvas in canvases]
        return _repaired(canvases, parts, Pipeline(self.network, self.texture))

    def fill_region(self, canvas: Canvas, region: Region) -> Inpainted[np.ndarray]:
        """The `region`'s window as `fill` repairs it. Only its own pixels are filled and mapped.

        An ONNX inpainter's maps are black.
        """
        pixels = canvas.pixels[region.window].copy()
        edges, colors = (np.zeros((*region.own.shape, *x), np.float32) for x in ((), (3,)))
        parts = canvas.parts([region])
        fills = _fills(parts, Pipeline(self.network, self.texture, self.network.guided))
        for part, fill in zip(parts, fills, strict=True):
            _paste(part, fill, Inpainted(pixels, edges, colors))
        return Inpainted(pixels, edges, colors)

    def fill_with_maps(self, canvas: Canvas) -> Inpainted[np.ndarray]:
        """What `fill` gives, with maps of the whole picture."""
        pipeline = Pipeline(self.runner, self.texture, with_maps=True)
        whole = next(canvas.plain_parts()).damaged.image
        _, edges, colors = (x.movedim(0, 2).numpy() for x in known_layers(whole, canvas.hole))
        result = Inpainted(canvas.pixels.copy(), edges[..., 0], colors)
        parts = canvas.parts(canvas.regions)
        for part, fill in zip(parts, _fills(parts, pipeline), strict=True):
            _paste(part, fill, Inpainted(*(plane[part.window] for plane in result)))
        return result


def _repaired(
    canvases: Sequence[Canvas], parts: Sequence[Sequence[Part]], filler: Filler
) -> list[np.ndarray]:
    results = [canvas.pixels.copy() for canvas in canvases]
    jobs = [(part, pixels) for own, pixels in zip(parts, results, strict=True) for part in own]
    for (part, pixels), fill in zip(jobs, _fills([part for part, _ in jobs], filler), strict=True):
        part.paste(fill.image, pixels[part.window])
    return results


def _fills(parts: Sequence[Part], filler: Filler) -> list[Fill]:
    """A part of one colour needs no network."""
    fills = iter(filler([part.damaged for part in parts if not part.encoding.constant]))
    return [
        Fill(image, np.zeros_like(image[..., 0]), image) if part.encoding.constant else next(fills)
        for part in parts
        for image in [part.damaged.image]
    ]


def _paste(part: Part, fill: Fill, window: Inpainted[np.ndarray]) -> None:
    part.paste(fill.image, window.image)
    if not part.channels.start:
        for plane, filled in zip(window[1:], fill.planes[1:], strict=False):
            plane[part.where] = filled[part.where]


def check_trained(model: PicEC, source: object = "the model") -> PicEC:
    needed = (*model.architecture.paths, "completion")
    if untrained := [name for name in needed if name not in model.trained]:
        raise InputError(
            f"{source} has no trained {' or '.join(untrained)} generator; "
            f"go on with picec-train init=... stages=[{','.join(untrained)}]"
        )
    return model


@cache
def shipped(device: torch.device | None = None) -> Inpainter:
    return Inpainter.load(device=device)


def inpaint(
    image: ImageT, mask: Any = None, *, edges: Any = None, colors: Any = None, seed: int = 0
) -> ImageT:
    """Fill what `mask` marks in `image` with the shipped model. See `Inpainter`."""
    return shipped()(image, mask, edges=edges, colors=colors, seed=seed)
