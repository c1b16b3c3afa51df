"""`picec export`: a model as a weight file, or as ONNX for runtimes without torch."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from picec.guides.inputs import Layers
from picec.inference.inpainter import check_trained
from picec.inference.pictures import Damaged
from picec.inference.runner import fold, network_inputs
from picec.io.atomic import atomic_write
from picec.io.mask_reading import as_hole
from picec.networks.model import SIDE_MULTIPLE, PicEC
from picec.networks.weights import load_model, save_model
from picec.utils.arrays import as_array, to_unit

INPUTS = ("image", "edges", "colors", "hole")
OUTPUTS = ("result", "result_edges", "result_colors")


def onnx_inputs(image: Any, mask: Any) -> dict[str, np.ndarray]:
    """What an exported model takes, for an RGB `image` (H, W, 3) of bytes or of floats in [0, 1].

    The sides are padded to multiples of 16, so crop the outputs to `[..., :H, :W]`.
    """
    known, hole = network_inputs(
        [Damaged(to_unit(as_array(image)), as_hole(mask))], torch.device("cpu")
    )
    return {name: x.contiguous().numpy() for name, x in zip(INPUTS, (*known, hole), strict=True)}


class _Flat(nn.Module):
    def __init__(self, model: PicEC) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, image: Tensor, edges: Tensor, colors: Tensor, hole: Tensor
    ) -> tuple[Tensor, ...]:
        return tuple(self.model(Layers(image, edges, colors), hole))


def export(source: Path | None, path: Path) -> None:
    if path.suffix.lower() != ".onnx":
        save_model(load_model(source), path)
        return
    model = check_trained(load_model(source), source).eval()
    fold(model)
    planes = [torch.zeros(2, channels, 64, 96) for channels in (3, 1, 3, 1)]
    axes = {
        axis: SIDE_MULTIPLE * torch.export.Dim(name) for axis, name in ((2, "rows"), (3, "columns"))
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Flat(model.to(memory_format=torch.contiguous_format)).eval(),  # type: ignore[call-overload]
            (*planes[:3], planes[3].bool()),
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_shapes=[axes | {0: torch.export.Dim("batch")}] * 4,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:  # stack traces, which hold local paths
        del node.metadata_props[:]
    with atomic_write(path) as file:
        file.write(graph.SerializeToString())
