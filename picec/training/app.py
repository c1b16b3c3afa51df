"""`picec-train`: Hydra turns the command line and `conf/` into a `Recipe`."""

from dataclasses import dataclass, field

from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from omegaconf import MISSING, DictConfig, OmegaConf

from picec.data.settings import DataSettings
from picec.experiments.hydra_app import CONF, launch
from picec.experiments.records import Run
from picec.training.resume import begin_job
from picec.training.settings import Recipe


@dataclass
class TrainConfig(Recipe):
    # A config's `???` cannot replace a default, so the root must have none here.
    data: DataSettings = field(default_factory=lambda: DataSettings(root=MISSING))
    resume: str | None = None
    """The folder of a run to continue."""


ConfigStore.instance().store("train_schema", TrainConfig)


def _stage_for(model: str) -> str:
    """The choice of `stage` that has the model's name, if there is one."""
    choices = GlobalHydra.instance().config_loader().get_group_options("stage")
    return model if model in choices else "light"


OmegaConf.register_new_resolver("stage_for", _stage_for, replace=True)


def _train(config: DictConfig, run: Run) -> None:
    recipe, run = begin_job(config, run, TrainConfig)

    from picec.training.run import train

    train(recipe, run)


def main() -> None:
    launch(CONF / "train.yaml", _train)
