import sys

import pytest
import torch
from safetensors.torch import save_file

from picec import Inpainter, InputError
from picec.networks.model import PicEC
from picec.networks.paper import Paper
from picec.networks.weights import SHIPPED, load_model, read_tensors, save_model

ALL_SHIPPED = "*/pretrained/*.safetensors"


@pytest.fixture
def saved(tmp_path):
    model = PicEC(Paper(width=4, blocks=1))
    model.trained = {"edge"}
    save_model(model, tmp_path / "w.safetensors")
    return model, tmp_path / "w.safetensors"


def test_a_model_comes_back_whole(saved):
    model, path = saved
    loaded = load_model(path)
    assert (loaded.architecture, loaded.trained) == (model.architecture, {"edge"})
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_untrained_generators_do_not_inpaint(saved):
    with pytest.raises(InputError, match="no trained color or completion"):
        Inpainter.load(saved[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": "2"}, "newer format version 2"),
        ({"format": "pt"}, "not a picec weight file"),
        ({"architecture": '{"name": "paper", "width": 5, "blocks": 1}'}, "does not hold a model"),
        ({"architecture": '{"name": "paper", "width": 9000}'}, "more or wider layers"),
        ({"architecture": '{"name": "paper", "width": 1, "blocks": 1000000000}'}, "more or wider"),
        ({"architecture": "[]"}, "does not hold a model"),
        ({"architecture": '{"name": "custom"}', "class": "this.Zen"}, "PICEC_MODULES"),
        ({"architecture": '{"name": "custom"}', "class": "builtins.print"}, "not a subclass"),
    ],
)
def test_foreign_files_are_named_as_such(saved, change, message):
    tensors, metadata = read_tensors(saved[1])
    other = saved[1].with_name("other.safetensors")
    save_file(tensors, other, metadata | change)
    with pytest.raises(InputError, match=message):
        load_model(other)
    assert "this" not in sys.modules


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_weights_that_are_not_finite_are_refused(saved, value):
    model, path = saved
    model.completion.output.bias.data[1] = value
    save_model(model, path)
    with pytest.raises(InputError, match=r"completion\.output\.bias are NaN or infinite"):
        load_model(path)


def test_a_checkpoints_suffix_may_be_in_capitals(trained_run, tmp_path):
    (tmp_path / "B.CKPT").write_bytes((trained_run / "edge/best.ckpt").read_bytes())
    assert load_model(tmp_path / "B.CKPT").trained == {"edge"}


def test_an_onnx_file_is_named_as_such():
    with pytest.raises(InputError, match="is an ONNX model"):
        load_model("model.onnx")


def test_a_truncated_file_is_refused(saved):
    saved[1].write_bytes(saved[1].read_bytes()[:-100])
    with pytest.raises(InputError, match="truncated"):
        load_model(saved[1])


def test_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.parents[2].glob(ALL_SHIPPED)) < 30e6
