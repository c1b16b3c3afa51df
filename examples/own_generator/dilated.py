"""Your own generator: one class, and `configs/model/dilated.yaml`. In this folder, run:

    PYTHONPATH=. picec-train --config-dir configs model=dilated experiment=smoke hydra.run.dir=run
    PYTHONPATH=. PICEC_MODULES=dilated picec inpaint photo.jpg mask.png -o out.png --weights run

For real training, give `data.root=PHOTOS` in place of `experiment=smoke`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import nn

from picec.networks.model import Architecture


@dataclass
class Dilated(Architecture):
    """Dilated convolutions at a quarter of the resolution."""

    width: int = 32
    dilations: Sequence[int] = (1, 2, 4, 8)

    def network(self, inputs: int, outputs: int) -> nn.Module:
        layers = nn.Sequential(nn.PixelUnshuffle(4), nn.Conv2d(16 * inputs, self.width, 1))
        for step in self.dilations:
            layers.append(nn.Conv2d(self.width, self.width, 3, padding=step, dilation=step))
            layers.append(nn.GELU())
        # The output is added to a smooth fill, which is a far better start than noise.
        last = nn.Conv2d(self.width, 16 * outputs, 1, bias=False)
        nn.init.zeros_(last.weight)
        return layers.extend([last, nn.PixelShuffle(4)])
