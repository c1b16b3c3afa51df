"""The settings of a folder of photos, which are also the schema of the `data` group."""

from dataclasses import dataclass, field

from picec.errors import InputError, at_least


@dataclass
class DataSettings:
    root: str | None = None
    """A folder of photos, searched recursively. None takes scikit-image's sample photos."""
    size: int = 256
    """A photo's short side is resized to this; validation sees the square."""
    split: list[int] = field(default_factory=lambda: [19, 1, 0])
    """The ratio of training, validation and test photos."""
    split_by: str = "name"
    """By `name`, a photo's side follows from its own name, so the ratio holds only on average.

    A `shuffle` of all photos meets it exactly, which suits a data set that never changes.
    """
    views: int = 1
    """How many evenly spaced squares each photo gives along its long side."""
    augment: bool = True
    """Whether training takes random crops, zooms, turns and colours in place of the views."""
    synthetic: float = 0.0
    """The share of training crops that become repeating patterns or plain walls."""
    leaking_maps: bool = False
    """The paper's protocol: input maps are computed on the intact photo, then masked."""
    workers: int | None = None
    """Loader processes for each device. None takes up to 8 for a GPU, and none for the CPU."""
    reuse: int = 1
    """How often a training example is used on average. Above 1, they wait on the device."""

    def __post_init__(self) -> None:
        at_least("data", self, size=32, views=1, workers=0, reuse=1)
        if self.root is not None and not self.root.strip():
            raise InputError("data.root is empty; name a folder, or null for the sample photos")
        if self.split_by not in ("name", "shuffle"):
            raise InputError(f"data.split_by is name or shuffle, not {self.split_by}")
        if not 0 <= self.synthetic <= 1:
            raise InputError(f"data.synthetic is a share from 0 to 1, not {self.synthetic}")
        if len(self.split) != 3 or min(self.split[:2]) < 1 or self.split[2] < 0:
            raise InputError(f"data.split must be a ratio such as [28,1,1], not {self.split}")
