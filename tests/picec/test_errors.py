import pytest
import torch

from picec.errors import one_line_errors


def raising(error):
    def main(_):
        with one_line_errors():
            raise error

    return main


def test_a_full_gpu_is_one_line(error_of):
    error = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.\nGPU 0 has")
    assert "the GPU is out of memory" in error_of(raising(error))


def test_so_is_full_main_memory(error_of):
    with pytest.raises(RuntimeError) as caught:
        torch.empty(2**58)
    for error in (caught.value, MemoryError()):
        assert "not enough memory" in error_of(raising(error))


def test_a_fault_of_ours_keeps_its_traceback():
    with pytest.raises(RuntimeError, match="shapes"):
        raising(RuntimeError("the shapes differ"))([])
