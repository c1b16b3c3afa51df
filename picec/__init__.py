"""PIC-EC: image completion guided by predicted edge and colour maps."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from picec.errors import InputError

if TYPE_CHECKING:
    from picec.inference.inpainter import Inpainter, inpaint

__all__ = ["Inpainter", "InputError", "inpaint"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line starts without torch.
    if name in __all__:
        return getattr(import_module("picec.inference.inpainter"), name)
    raise AttributeError(f"module 'picec' has no attribute '{name}'")
