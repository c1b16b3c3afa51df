import pytest
import torch
from onnxruntime import InferenceSession

from picec import InputError
from picec.export import INPUTS, export
from picec.guides.inputs import Layers
from picec.networks.attentive import Attentive, SelfAttention, grow
from picec.networks.model import GENERATORS, PicEC
from picec.networks.weights import load_model, save_model

SMALL = {"widths": (8, 8, 32, 32), "guide_widths": (8, 8, 8, 32)}


@pytest.fixture
def case():
    torch.manual_seed(0)
    return Layers(*(torch.rand(1, n, 32, 48) for n in (3, 1, 3))), torch.rand(1, 1, 32, 48) < 0.5


def disturbed(network):
    for parameter in network.parameters():
        parameter.data += 0.03 * torch.randn_like(parameter)
    return network.eval()


@pytest.mark.parametrize("name", ["attentive", "attentive_large"])
def test_a_model_grown_from_the_shipped_one_gives_its_result(recipe, case, name):
    shipped, model = load_model(), PicEC(recipe(f"model={name}").model)
    grow(model, shipped)
    torch.testing.assert_close(model(*case), shipped(*case), atol=1e-4, rtol=0)


def test_attention_grows_wider_but_not_narrower(case):
    small, wide = disturbed(PicEC(Attentive(**SMALL))), PicEC(Attentive()).eval()
    grow(wide, small)
    torch.testing.assert_close(wide(*case), small(*case), atol=1e-4, rtol=0)
    with pytest.raises(InputError, match="no room"):
        grow(small, wide)


def test_attention_reaches_across_the_picture_and_not_across_the_batch():
    x = torch.randn(2, 64, 6, 9, requires_grad=True)
    disturbed(SelfAttention(64))(x)[0, :, 0, 0].sum().backward()
    assert x.grad[0].abs().sum(dim=0).all()
    assert not x.grad[1].any()


def test_noise_is_new_in_training_and_part_of_the_weights_in_use(case, tmp_path):
    model = disturbed(PicEC(Attentive(**SMALL)))
    save_model(model, tmp_path / "w.safetensors")
    assert torch.equal(load_model(tmp_path / "w.safetensors").eval()(*case)[0], model(*case)[0])
    assert not torch.equal(model.train()(*case)[0], model(*case)[0])


@pytest.mark.slow
def test_the_onnx_export_takes_any_size(case, tmp_path):
    model = disturbed(PicEC(Attentive(**SMALL, blocks=[0] * 4, guide_blocks=[0] * 4)))
    model.trained = set(GENERATORS)
    save_model(model, tmp_path / "w.safetensors")
    export(tmp_path / "w.safetensors", tmp_path / "w.onnx")
    inputs = {name: x.numpy() for name, x in zip(INPUTS, (*case[0], case[1]), strict=True)}
    result = InferenceSession(tmp_path / "w.onnx").run(None, inputs)[0]
    torch.testing.assert_close(torch.tensor(result), model(*case).image, atol=1e-3, rtol=0)
