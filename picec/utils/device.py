"""Where to compute, and in which precision."""

import torch

from picec.errors import InputError


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or a CUDA GPU if there is one and the CPU otherwise."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"the device '{name}' is not available; try cpu or cuda") from None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        native = device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if native else torch.float32
