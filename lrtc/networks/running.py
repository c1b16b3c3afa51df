"""The 2-D networks on bands of any number and size."""

from typing import Any

from torch import Tensor
from torch.nn import functional as F

from lrtc.operators.tiling import Window, by_tiles, tile_shape, windows

PIXELS = {"cpu": 2**19, "cuda": 2**23}
"""In one pass. Larger batches fall out of a CPU's cache."""
OVERLAP = (0, 48, 48)


def band_by_band(network: Any, bands: Tensor, plane: Tensor) -> Tensor:
    """`network` on each of `bands` (N, H, W), with its second input from `plane`."""
    plane = plane.expand_as(bands)

    def run(window: Window) -> Tensor:
        height, width = bands[window].shape[1:]
        padding = (0, -width % network.multiple, 0, -height % network.multiple)
        first, second = (
            F.pad(x[window][:, None].float(), padding, "replicate").to(x.dtype)
            for x in (bands, plane)
        )
        return network(first, second)[:, 0, :height, :width]

    pixels = PIXELS.get(bands.device.type, PIXELS["cpu"])
    tile = tile_shape(bands.shape, pixels, max(1, pixels // bands[0].numel()))
    return by_tiles(run, bands, windows(bands.shape, tile, OVERLAP))
