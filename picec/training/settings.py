"""Training's settings as plain typed data. They are also the schema of the Hydra configs."""

from dataclasses import dataclass, field, fields
from typing import Any

from picec.data.settings import DataSettings
from picec.errors import InputError, at_least
from picec.experiments.wandb_run import LoggerSettings


@dataclass
class LossWeights:
    """The lambdas of equations 8, 16 and 24. A stage computes only the terms that it has."""

    focal: float = 1.0
    color: float = 1.0
    pixel: float = 1.0
    perceptual: float = 1.0
    matching: float = 10.0


@dataclass
class Adversary:
    """A stage's discriminator. The defaults are Table 2 and section 4.3."""

    enabled: bool = True
    width: int = 64
    updates: int = 3
    """k, the discriminator updates per generator update."""
    lr: float = 1e-5
    first_weight: float = 1e-3
    last_weight: float = 1.0
    rise: list[float] = field(default_factory=lambda: [0.25, 0.75])
    """The shares of the stage between which the adversarial weight rises geometrically."""

    def __post_init__(self) -> None:
        at_least("adversary", self, width=1, updates=1, lr=0, first_weight=1e-9, last_weight=1e-9)
        if len(self.rise) != 2 or self.rise[0] >= self.rise[1]:
            raise InputError(
                f"adversary.rise must be two rising shares of the stage, not {self.rise}"
            )


@dataclass
class Schedule:
    """How one network is optimised. The defaults are section 4.3, which gives no step count."""

    steps: int = 200_000
    batch_size: int = 8
    crop: int | None = None
    """The side of training crops, cut from photos at `data.size`; None for the whole square."""
    optimizer: str = "adam"
    lr: float = 1e-4
    betas: list[float] = field(default_factory=lambda: [0.0, 0.9])
    warmup: int = 0
    decay: float = 0.0
    """The last share of the stage, over which the learning rate falls linearly to zero."""
    average: float = 0.0
    """Above zero, the stage ends with a moving average of its weights that has this decay."""

    def __post_init__(self) -> None:
        at_least("stage", self, steps=1, batch_size=1, crop=32, lr=0, warmup=0, decay=0)
        if not 0 <= self.average < 1:
            raise InputError(f"a stage's average is from 0 to below 1, not {self.average}")
        if self.optimizer not in ("adam", "muon"):
            raise InputError(f"a stage's optimizer is adam or muon, not {self.optimizer}")


@dataclass
class StageSettings(Schedule):
    """One stage of PIC-EC."""

    true_maps: float = 0.25
    """The chance that G3 is given a true map in place of a predicted one."""
    weights: LossWeights = field(default_factory=LossWeights)
    adversary: Adversary = field(default_factory=Adversary)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least("stage", self, true_maps=0)


@dataclass
class Stages:
    edge: StageSettings = field(default_factory=StageSettings)
    color: StageSettings = field(default_factory=StageSettings)
    completion: StageSettings = field(default_factory=StageSettings)
    joint: StageSettings = field(default_factory=StageSettings)


STAGE_NAMES = [stage.name for stage in fields(Stages)]


@dataclass
class PerceptualSettings:
    backbone: str = "timm/vgg16.tv_in1k"
    layers: list[str] = field(default_factory=lambda: [f"relu{block}_1" for block in range(1, 6)])
    normalized: bool = False


@dataclass
class TrainerSettings:
    max_steps: int | None = None
    """Generator updates in each stage, in place of the stages' own `steps`."""
    accelerator: str = "auto"
    devices: int = 1
    precision: str = "auto"
    """fp32, bf16, or auto for bf16 where the hardware has it."""
    compile: bool = False
    """Whether the networks go through `torch.compile`."""
    side_by_side: bool | None = None
    """Whether the colour stage runs beside the edge stage. None: if a second GPU is idle."""
    log_every: int = 50
    validate_every: int = 1000
    save_every: int = 500

    def __post_init__(self) -> None:
        at_least(
            "trainer", self, max_steps=1, devices=1, log_every=1, validate_every=1, save_every=1
        )
        if self.precision not in ("auto", "fp32", "bf16"):
            raise InputError(f"trainer.precision is auto, fp32 or bf16, not {self.precision}")


@dataclass
class Recipe:
    """Everything that decides a training run."""

    model: Any
    """An `Architecture`."""
    masks: Any
    """A `MaskSource`."""
    stages: list[str] = field(default_factory=STAGE_NAMES.copy)
    stage: Stages = field(default_factory=Stages)
    data: DataSettings = field(default_factory=DataSettings)
    perceptual: PerceptualSettings = field(default_factory=PerceptualSettings)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)
    logger: LoggerSettings = field(default_factory=LoggerSettings)
    seed: int = 0
    init: Any = None
    """A run or weight file, or a list of them, whose trained generators are the start."""

    def __post_init__(self) -> None:
        if not self.stages or self.stages != [name for name in STAGE_NAMES if name in self.stages]:
            raise InputError(
                f"stages must be some of {STAGE_NAMES} in that order, not {self.stages}"
            )
        if self.seed < 0:
            raise InputError(f"seed must be at least 0, not {self.seed}")
