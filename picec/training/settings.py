"""Training's settings as plain typed data. They are also the schema of the Hydra configs."""

from dataclasses import dataclass, field, fields
from typing import Any

from picec.data.settings import DataSettings
from picec.errors import InputError, at_least
from picec.experiments.wandb_run import LoggerSettings

BETAS = [0.0, 0.9]
NO_BETAS = "Muon has no betas; a discriminator's are adversary.betas"
STAGE_TERMS = {
    "edge": ("focal", "matching"),
    "color": ("color", "matching"),
    "completion": ("pixel", "perceptual"),
    "joint": ("focal", "color", "pixel", "perceptual"),
}
"""Which of the `LossWeights` each stage has."""
LAYER_STAGES = {"edges": "edge", "colors": "color", "image": "completion"}
"""The stage that predicts each layer. The joint stage predicts all three."""


def _check_betas(betas: list[float]) -> None:
    if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
        raise InputError(f"betas must be two values from 0 to below 1, not {betas}")


@dataclass
class LossWeights:
    """The lambdas of equations 8, 16 and 24. A stage computes only the terms that it has."""

    focal: float = 1.0
    color: float = 1.0
    pixel: float = 1.0
    perceptual: float = 1.0
    matching: float = 10.0

    def __post_init__(self) -> None:
        at_least("weights", self, **dict.fromkeys(vars(self), 0))


@dataclass
class CustomLoss:
    """A user's own loss term. It joins the stages that predict the layer which it `compares`."""

    function: Any
    """A callable or a module of `(prediction, truth, hole)` that gives a scalar."""
    weight: float = 1.0
    compares: str = "image"
    """The composite `image`, `edges` or `colors`."""

    def __post_init__(self) -> None:
        at_least("losses", self, weight=0)
        if not callable(self.function) or self.compares not in LAYER_STAGES:
            raise InputError(
                f"losses: each needs a callable function, and compares one of {list(LAYER_STAGES)}"
            )

    @property
    def stages(self) -> set[str]:
        return {LAYER_STAGES[self.compares], "joint"}


@dataclass
class Adversary:
    """A stage's discriminator. The defaults are Table 2 and section 4.3."""

    enabled: bool = True
    kind: str = "patch"
    """Table 2's `patch` discriminator, or for G3 one on the perceptual loss's VGG `features`."""
    width: int = 64
    updates: int = 3
    """k, the discriminator updates per generator update."""
    lr: float = 1e-5
    betas: list[float] | None = None
    """Those of the discriminator's Adam; None for the stage's."""
    balanced: bool = False
    """Whether the weights below are a ratio of gradients, which needs no tuning to the losses.

    At the generator's output, the discriminator's terms then pull that share of the others.
    """
    first_weight: float = 1e-3
    last_weight: float = 1.0
    rise: list[float] = field(default_factory=lambda: [0.25, 0.75])
    """The shares of the stage between which the adversarial weight rises geometrically."""

    def __post_init__(self) -> None:
        at_least("adversary", self, width=1, updates=1, lr=0, first_weight=1e-9, last_weight=1e-9)
        _check_betas(self.betas or BETAS)
        if self.kind not in ("patch", "features"):
            raise InputError(f"adversary.kind is patch or features, not {self.kind}")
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
    betas: list[float] = field(default_factory=BETAS.copy)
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
        _check_betas(self.betas)
        if self.optimizer == "muon" and list(self.betas) != BETAS:
            raise InputError(f"betas cannot act: {NO_BETAS}")

    def inert(self, key: str, data: DataSettings, trainer: "TrainerSettings") -> dict[str, str]:
        """The settings below `key` that cannot act, each with the reason."""
        reasons = {
            "betas": self.optimizer == "muon" and NO_BETAS,
            "steps": bool(trainer.max_steps) and "trainer.max_steps takes its place",
            "crop": (self.crop or 0) > data.size and f"data.size is only {data.size}",
        }
        return {f"{key}.{name}": reason for name, reason in reasons.items() if reason}


@dataclass
class StageSettings(Schedule):
    """One stage of PIC-EC."""

    true_maps: float = 0.25
    """The chance that G3 is given a true map in place of a predicted one."""
    weights: LossWeights = field(default_factory=LossWeights)
    adversary: Adversary = field(default_factory=Adversary)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.true_maps <= 1:
            raise InputError(f"a stage's true_maps is a chance from 0 to 1, not {self.true_maps}")


@dataclass
class Stages:
    edge: StageSettings = field(default_factory=StageSettings)
    color: StageSettings = field(default_factory=StageSettings)
    completion: StageSettings = field(default_factory=StageSettings)
    joint: StageSettings = field(default_factory=StageSettings)

    def __post_init__(self) -> None:
        if "features" in (self.edge.adversary.kind, self.color.adversary.kind):
            raise InputError("adversary.kind=features is for the completion and joint stages")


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
    """As in Lightning, but auto takes only a CUDA GPU or the CPU."""
    devices: int = 1
    """On each node."""
    num_nodes: int = 1
    accumulate_grad_batches: int = 1
    """How many batches make one update, of the generator and of the discriminator alike."""
    gradient_clip_val: float | None = None
    """The largest norm of the gradient, for the generator and the discriminator each."""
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
        at_least("trainer", self, max_steps=1, log_every=1, validate_every=1, save_every=1)
        at_least("trainer", self, devices=1, num_nodes=1, accumulate_grad_batches=1)
        at_least("trainer", self, gradient_clip_val=1e-9)
        if self.precision not in ("auto", "fp32", "bf16"):
            raise InputError(f"trainer.precision is auto, fp32 or bf16, not {self.precision}")

    @property
    def ranks(self) -> int:
        return self.devices * self.num_nodes


@dataclass
class Recipe:
    """Everything that decides a training run."""

    model: Any
    """An `Architecture`."""
    masks: Any
    """A `MaskSource`."""
    stages: list[str] = field(default_factory=STAGE_NAMES.copy)
    stage: Stages = field(default_factory=Stages)
    losses: dict[str, CustomLoss] = field(default_factory=dict)
    """By the names under which they are logged."""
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
        if taken := self.losses.keys() & {
            *vars(LossWeights()),
            "adversarial",
            "discriminator",
            "lr",
        }:
            raise InputError(f"losses: the name {min(taken)} is taken; choose another")

    def needs_vgg(self, name: str) -> bool:
        """Whether the stage `name` does."""
        stage = getattr(self.stage, name)
        on_features = stage.adversary.enabled and stage.adversary.kind == "features"
        return "perceptual" in STAGE_TERMS[name] and bool(stage.weights.perceptual or on_features)

    def inert(self) -> dict[str, str]:
        """The settings and sections that cannot act in this run, each with the reason."""
        reasons: dict[str, str] = {}
        for name in STAGE_NAMES:
            reasons |= self._inert_in_stage(name)
        for name, loss in self.losses.items():
            if not loss.stages.intersection(self.stages):
                reasons[f"losses.{name}"] = f"no stage that runs predicts the {loss.compares}"
        if not any(map(self.needs_vgg, self.stages)):
            reasons["perceptual"] = "no stage that runs has a perceptual loss"
        both = {"edge", "color"} <= set(self.stages)
        if self.trainer.side_by_side and (self.trainer.ranks > 1 or not both):
            reasons["trainer.side_by_side"] = "it needs the edge and colour stages, and one device"
        return reasons

    def _inert_in_stage(self, name: str) -> dict[str, str]:
        key, stage = f"stage.{name}", getattr(self.stage, name)
        if name not in self.stages:
            return {key: f"only the stages {self.stages} run"}
        absent = vars(stage.weights).keys() - set(STAGE_TERMS[name])
        reasons = {f"weights.{term}": "this stage has no such loss" for term in absent}
        if name in ("edge", "color"):
            reasons["true_maps"] = "this stage does not train G3"
        elif name == self.stages[0] == "completion" and not self.init:
            reasons["true_maps"] = "without trained guides, all maps are true ones"
        if not stage.adversary.enabled:
            idle = [f"adversary.{field}" for field in vars(stage.adversary) if field != "enabled"]
            reasons |= dict.fromkeys([*idle, "weights.matching"], "this stage has no discriminator")
        elif stage.adversary.first_weight == stage.adversary.last_weight:
            reasons["adversary.rise"] = "the first and the last weight are equal"
        inert = {f"{key}.{setting}": reason for setting, reason in reasons.items()}
        return inert | stage.inert(key, self.data, self.trainer)
