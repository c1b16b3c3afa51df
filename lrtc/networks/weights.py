"""Weight files of this package's networks, in the format of `picec.networks.weights`."""

from pathlib import Path
from typing import Any

from lrtc.networks.cubenet import CubeNetSize
from lrtc.networks.drunet import CRUNetSize, DenoiserSize
from lrtc.networks.stacknet import StackNetSize
from picec.networks.weights import Builder

SHIPPED = Path(__file__).parents[1] / "pretrained"


def _builder(size: Any) -> Builder:
    return lambda fields, _: size(**fields).build()


BUILDERS = {
    size.name: _builder(size) for size in (CRUNetSize, DenoiserSize, CubeNetSize, StackNetSize)
}
