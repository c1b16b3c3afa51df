"""`picec-evaluate`: Hydra turns the command line and `conf/evaluate/` into an `Evaluation`."""

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig

from picec.evaluation.settings import Evaluation
from picec.experiments.hydra_app import CONF, begin_scoring, instantiate, launch
from picec.experiments.inert import refuse_inert
from picec.experiments.records import Run

ROOT = CONF / "evaluate" / "config.yaml"

ConfigStore.instance().store("evaluate_schema", Evaluation)


def _evaluate(config: DictConfig, run: Run) -> None:
    settings = instantiate(config, Evaluation)
    refuse_inert(settings.inert(), run.overrides)
    if begun := begin_scoring(config, run, Evaluation):
        from picec.evaluation.run import evaluate

        evaluate(settings, begun)


def main() -> None:
    launch(ROOT, _evaluate, renamed={"holes": "masks"})
