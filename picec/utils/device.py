"""Where to compute, and in which precision."""

import logging

import torch

from picec.errors import InputError, describe


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or a CUDA GPU if there is one that works and the CPU otherwise."""
    if name is None:
        try:
            return pick_device("cuda" if torch.cuda.is_available() else "cpu")
        except InputError as error:
            logging.getLogger(__name__).warning("%s; using the CPU", error)
            return torch.device("cpu")
    # Apple's mps, for one, has neither float64 nor eigh.
    if str(name).partition(":")[0] not in ("cpu", "cuda"):
        raise InputError(f"the device '{name}' is not available to picec; try cpu or cuda")
    try:
        # A GPU that this build of torch has no code for fails only when a kernel runs.
        return torch.ones(1, device=name).add_(1).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"the device '{name}' is not available: {describe(error)}") from None


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        native = device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if native else torch.float32
