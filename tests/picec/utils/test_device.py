import pytest
import torch

from picec import InputError
from picec.utils.device import fast_dtype, pick_device


@pytest.mark.parametrize("name", ["mps", "meta", "gpu", "cuda:99", "cpu:x"])
def test_a_device_that_cannot_do_the_work_is_refused(name):
    with pytest.raises(InputError, match=f"the device '{name}' is not available"):
        pick_device(name)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that does not work")
def test_a_gpu_that_fails_is_passed_over_with_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert pick_device() == torch.device("cpu")
    assert "using the CPU" in caplog.text


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bf16_follows_the_hardware(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert fast_dtype(torch.device("cpu")) == dtype
