"""The settings of `picec-evaluate`, which are also the schema of its Hydra configs."""

from dataclasses import dataclass, field
from typing import Any

from omegaconf import MISSING

from picec.data.settings import DataSettings
from picec.errors import InputError, at_least
from picec.experiments.records import as_list
from picec.experiments.wandb_run import LoggerSettings

METHODS = ("picec", "telea", "navier_stokes", "biharmonic", "patchmatch")
METRICS = ("l1", "psnr", "ssim", "lpips", "fid")
PROTOCOLS = ("full", "paper")
USED_DATA = ("root", "size", "split", "split_by", "views", "leaking_maps")
PARTS = ("all", "validation", "test")


@dataclass
class Masks:
    squares: list[int] = field(default_factory=lambda: [70, 80, 90, 100, 110, 128])
    """Sides at 256 px, scaled with `data.size`."""
    bins: list[float] = field(default_factory=lambda: [0.1, 0.2, 0.3, 0.4, 0.5])
    """The borders between bins of irregular masks, as hidden shares of the picture."""
    root: str | None = None
    """A folder of irregular masks, white where missing. None draws brush strokes."""
    invert: bool = False

    def __post_init__(self) -> None:
        if not all(0 < side < 256 for side in self.squares):
            raise InputError(f"masks.squares must be from 1 to 255, not {self.squares}")
        if sorted(set(self.bins)) != self.bins or not all(0 <= edge < 1 for edge in self.bins):
            raise InputError(f"masks.bins must rise from 0 to below 1, not {self.bins}")
        if not self.squares and len(self.bins) < 2:
            raise InputError("give masks.squares, or two or more masks.bins")


@dataclass
class Backbones:
    """Repositories on huggingface.co, or local safetensors files with torchvision's names."""

    lpips: str = "timm/vgg16.tv_in1k"
    fid: str = "timm/inception_v3.tv_in1k"


@dataclass
class Evaluation:
    # A config's `???` cannot replace a default, so the root must have none here.
    data: DataSettings = field(default_factory=lambda: DataSettings(root=MISSING))
    part: str | None = None
    """Which of `data.split`'s parts. None takes the test photos, or all if it has none."""
    limit: int | None = None
    """At most this many pictures."""
    masks: Masks = field(default_factory=Masks)
    methods: Any = field(default_factory=lambda: ["picec", "telea", "navier_stokes", "biharmonic"])
    weights: str | None = None
    """The model in the `picec` column. None takes the shipped one."""
    compare: dict[str, str] = field(default_factory=dict)
    """Further columns: a weight file, a run, an ONNX file, or a folder of a tool's outputs."""
    protocols: Any = field(default_factory=lambda: list(PROTOCOLS))
    """A column for each PIC-EC model: `full` as `picec inpaint` runs, `paper` in one plain pass."""
    metrics: Any = field(default_factory=lambda: list(METRICS))
    backbones: Backbones = field(default_factory=Backbones)
    noise: float = 0.0
    """Section 4.8: the deviation, in 255ths, of Gaussian noise on what the methods are given."""
    export: bool = False
    """Write the damaged pictures and their masks, for other tools."""
    keep_results: bool = True
    """Write every result, which `picec study` needs."""
    seed: int = 0
    device: str | None = None
    logger: LoggerSettings = field(default_factory=LoggerSettings)

    def __post_init__(self) -> None:
        self.methods, self.metrics = as_list(self.methods), as_list(self.metrics)
        self.protocols = as_list(self.protocols)
        at_least("evaluation", self, limit=1, noise=0, seed=0)
        for key, given, known in (
            ("methods", self.methods, METHODS),
            ("metrics", self.metrics, METRICS),
            ("protocols", self.protocols or ["none"], PROTOCOLS),
            ("part", as_list(self.part), PARTS),
        ):
            if unknown := [name for name in given if name not in known]:
                raise InputError(f"{key} must be among {', '.join(known)}, not {unknown[0]}")
        if both := self.compare.keys() & set(self.methods):
            raise InputError(f"{both.pop()} is in both methods and compare")
        if not (self.methods or self.compare or self.export):
            raise InputError("there is nothing to do: give methods, compare or export=true")

    @property
    def chosen_part(self) -> str:
        return self.part or ("test" if self.data.split[2] else "all")

    def inert(self) -> dict[str, str]:
        """The settings that cannot act beside the others, each with the reason."""
        no_model = "picec" not in self.methods and not self.compare
        rules = [
            (f"data.{name}", name not in USED_DATA, "it is for training")
            for name in vars(self.data)
        ]
        rules += [
            (f"backbones.{name}", name not in self.metrics, f"metrics has no {name}")
            for name in vars(self.backbones)
        ]
        rules += [
            ("data.split", self.chosen_part == "all", "all photos are taken; choose a part"),
            ("data.split_by", self.chosen_part == "all", "all photos are taken; choose a part"),
            ("data.leaking_maps", no_model, "no column is a PIC-EC model"),
            ("protocols", no_model, "no column is a PIC-EC model"),
            ("protocols", self.data.leaking_maps, "leaking maps are always given one pass"),
            ("weights", "picec" not in self.methods, "methods has no picec"),
            ("masks.root", len(self.masks.bins) < 2, "masks.bins has no bin"),
            ("masks.invert", not self.masks.root, "it is for the files in masks.root"),
        ]
        return {key: reason for key, idle, reason in rules if idle}
