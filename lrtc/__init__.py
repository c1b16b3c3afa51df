"""DAP-LRTC: low-rank tensor completion with a trained inpainter plugged in."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lrtc.completion import Completion, complete

__all__ = ["Completion", "complete"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line starts without torch.
    if name in __all__:
        return getattr(import_module("lrtc.completion"), name)
    raise AttributeError(f"module 'lrtc' has no attribute '{name}'")
