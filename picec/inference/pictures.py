"""What goes into a network, and what comes out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from picec.inference.regions import Window

Transform = Callable[[np.ndarray], np.ndarray]


class Sketch(NamedTuple):
    """What a user drew into a hole."""

    lines: np.ndarray
    """An edge map in bytes, (H, W)."""
    lined: np.ndarray
    """Boolean: where `lines` replace the predicted edges."""
    paint: np.ndarray
    """RGB bytes, (H, W, 3)."""
    painted: np.ndarray
    """Boolean: where there is `paint`."""

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "Sketch":
        nowhere = np.zeros(shape, bool)
        return cls(np.zeros(shape, np.uint8), nowhere, np.zeros((*shape, 3), np.uint8), nowhere)

    def unless_blank(self) -> "Sketch | None":
        return self if self.lined.any() or self.painted.any() else None


class Damaged(NamedTuple):
    image: np.ndarray
    """float32 RGB in [0, 1], (H, W, 3)."""
    hole: np.ndarray
    """Boolean, (H, W)."""
    sketch: Sketch | None = None
    own: np.ndarray | None = None
    """The part of the hole that must be filled, if that is not all of it."""
    seed: int = 0
    """Each gives another fill."""

    @property
    def wanted(self) -> np.ndarray:
        return self.hole if self.own is None else self.own

    def map(self, transform: Transform) -> "Damaged":
        sketch = self.sketch and Sketch(*map(transform, self.sketch))
        own = None if self.own is None else transform(self.own)
        return Damaged(transform(self.image), transform(self.hole), sketch, own, self.seed)

    def crop(self, window: Window) -> "Damaged":
        return self.map(lambda plane: plane[window].copy())


class Fill(NamedTuple):
    """A filled picture, and the maps that guided it if they are kept. All float32 in [0, 1]."""

    image: np.ndarray
    """(H, W, 3)."""
    edges: np.ndarray | None = None
    """(H, W)."""
    colors: np.ndarray | None = None
    """(H, W, 3)."""

    @property
    def planes(self) -> list[np.ndarray]:
        return [plane for plane in self if plane is not None]

    def map(self, transform: Transform) -> "Fill":
        return Fill(*map(transform, self.planes))


class Network(Protocol):
    """One pass of an inpainter."""

    guided: bool
    """Whether it is PIC-EC, which has edge and colour maps."""
    side: int
    """That of a tile with its context."""
    reach: int
    """How far from known pixels its fill can be trusted."""

    def takes(self, shape: tuple[int, ...]) -> bool:
        """Whether a picture of this height and width needs no tiles."""

    def __call__(self, pictures: Sequence[Damaged]) -> list[Fill]: ...
