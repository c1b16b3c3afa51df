"""The paper's networks as they are usually written: channels first, and layer by layer."""

from copy import deepcopy
from types import MethodType
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from picec.networks.paper import EncoderDecoder

ModuleT = TypeVar("ModuleT", bound=nn.Module)


def _run(self: EncoderDecoder, *planes: Tensor, insert: Tensor | None = None) -> Tensor:
    x = self.blocks(self.encoder(torch.cat(planes, dim=1).contiguous()))
    for layer, shrink in zip(self.decoder, (2, 1), strict=True):
        x = F.interpolate(x, scale_factor=2)
        if insert is not None:
            x = torch.cat([x, F.avg_pool2d(insert, shrink)], dim=1)
        x = layer(x).relu()
    return self.output(x)


def plain(module: ModuleT) -> ModuleT:
    """A copy with the same weights."""
    module = deepcopy(module).to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    for part in list(module.modules()):
        if isinstance(part, EncoderDecoder):
            part.run = MethodType(_run, part)  # type: ignore[method-assign]
        for name, child in part.named_children():
            if isinstance(child, nn.GroupNorm):
                setattr(part, name, nn.InstanceNorm2d(child.num_channels))
    return module
