import numpy as np
import onnxruntime
import pytest
import torch

from picec import Inpainter
from picec.cli.main import main
from picec.export import onnx_inputs
from picec.inference.pictures import Damaged
from picec.networks.model import GENERATORS, PicEC
from picec.networks.paper import Paper
from picec.networks.weights import save_model
from picec.utils.arrays import to_unit


@pytest.mark.slow
@pytest.mark.parametrize("model", ["shipped", "paper"])
def test_onnx_matches_torch_at_two_sizes(tmp_path, photo, hole, model):
    sources = []
    if model == "paper":
        torch.manual_seed(0)
        network = PicEC(Paper(width=8, blocks=1))
        network.trained = set(GENERATORS)
        save_model(network, tmp_path / "paper.safetensors")
        sources.append(str(tmp_path / "paper.safetensors"))
    main(["export", *sources, "-o", str(path := tmp_path / "model.onnx")])
    assert b"site-packages" not in path.read_bytes()
    session = onnxruntime.InferenceSession(path)
    runner = Inpainter.load(*sources, device="cpu", fast=False).runner
    for height, width in ((128, 128), (75, 101)):
        image, mask = photo[:height, :width], hole[:height, :width]
        layers = np.concatenate(session.run(None, onnx_inputs(image, mask)), axis=1)
        [expected] = runner([Damaged(to_unit(image), mask)])
        np.testing.assert_allclose(
            layers[0, :, :height, :width].transpose(1, 2, 0), np.dstack(expected), atol=1e-3
        )
