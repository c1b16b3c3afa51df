"""`lrtc-train`: Hydra turns the command line and `conf/lrtc_train/` into a `Recipe`."""

from dataclasses import dataclass, field

from hydra.core.config_store import ConfigStore
from omegaconf import MISSING, DictConfig

from lrtc.training.settings import Recipe
from picec.data.settings import DataSettings
from picec.experiments.hydra_app import CONF, launch
from picec.experiments.records import Run
from picec.training.resume import begin_job

ROOT = CONF / "lrtc_train" / "config.yaml"


@dataclass
class TrainConfig(Recipe):
    data: DataSettings = field(default_factory=lambda: DataSettings(root=MISSING))
    resume: str | None = None
    """The folder of a run to continue."""


ConfigStore.instance().store("lrtc_train_schema", TrainConfig)


def _train(config: DictConfig, run: Run) -> None:
    recipe, run = begin_job(config, run, TrainConfig)

    from lrtc.training.run import train

    train(recipe, run)


def main() -> None:
    launch(ROOT, _train)
