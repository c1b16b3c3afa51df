"""The settings of `lrtc-train`, which are also the schema of its Hydra configs."""

from dataclasses import dataclass, field
from typing import Any

from picec.data.settings import DataSettings
from picec.errors import InputError
from picec.experiments.wandb_run import LoggerSettings
from picec.training.settings import Schedule, TrainerSettings


@dataclass
class Recipe:
    model: Any
    """The size of a network in `lrtc.networks`."""
    stage: Schedule = field(default_factory=Schedule)
    data: DataSettings = field(default_factory=DataSettings)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)
    logger: LoggerSettings = field(default_factory=LoggerSettings)
    stacks: str | None = None
    """For StackNet, a folder with real data in `video/`, `scan/` and `spectra/`."""
    seed: int = 0
    init: str | None = None
    """A run or weight file to start from."""

    def __post_init__(self) -> None:
        if self.stacks is not None and self.model.name != "stacknet":
            raise InputError(f"stacks cannot act: {self.model.name} learns from photos alone")
        if self.seed < 0:
            raise InputError(f"seed must be at least 0, not {self.seed}")

    def inert(self) -> dict[str, str]:
        """The settings that cannot act, each with the reason."""
        others = dict.fromkeys(
            ("trainer.side_by_side", "data.leaking_maps"), "only picec-train has it"
        )
        return self.stage.inert("stage", self.data, self.trainer) | others
