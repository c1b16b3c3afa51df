"""`picec-train`: Hydra turns the command line and `conf/` into a `Recipe`."""

import logging
import os
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra.conf import HydraConf
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.errors import (
    ConfigCompositionException,
    HydraException,
    InstantiationException,
    OverrideParseException,
)
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException

from picec.atomic import atomic_write
from picec.errors import InputError, describe, one_line_errors
from picec.training.settings import DataSettings, Recipe

# A wheel carries `conf` inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)
SAVED_CONFIG = "config.yaml"
PATH_KEYS = ("data.root", "masks.root", "init")
"""Saved as absolute paths, so that a run resumes from any folder."""


@dataclass
class TrainConfig(Recipe):
    # A config's `???` cannot replace a default, so the root must have none here.
    data: DataSettings = field(default_factory=lambda: DataSettings(root=MISSING))
    resume: str | None = None
    """The folder of a run to continue."""


def _run_folder(resume: str | None, fresh: str) -> str:
    """Checked here because Hydra creates this folder before the app starts."""
    if resume is None:
        return fresh
    folder = Path(resume).expanduser()
    if not (folder / SAVED_CONFIG).is_file():
        raise InputError(f"resume={resume} is not a training run: it has no {SAVED_CONFIG}")
    return str(folder)


ConfigStore.instance().store("train_schema", TrainConfig)
OmegaConf.register_new_resolver("run_folder", _run_folder, replace=True)


def _checked(config: Any) -> DictConfig:
    """Held to the schema again, since Hydra lets `+key=value` add what nothing reads."""
    if unset := OmegaConf.missing_keys(config):
        raise InputError(f"this configuration needs a value for {' and '.join(sorted(unset))}")
    plain = OmegaConf.to_container(config)
    return cast(DictConfig, OmegaConf.merge(OmegaConf.structured(TrainConfig), plain))


def build_recipe(config: DictConfig) -> Recipe:
    try:
        return hydra.utils.instantiate(_checked(config), _convert_="object")
    except InstantiationException as error:
        raise InputError(str(error.__cause__ or error)) from error


def _resumed(config: DictConfig, run: Path, overrides: list[str]) -> DictConfig:
    """The run's own settings, changed only by what this command line names."""
    saved = _checked(OmegaConf.load(run / SAVED_CONFIG))
    for override in overrides:
        key = override.partition("=")[0].lstrip("+~")
        section, value = key.partition(".")[0], OmegaConf.select(config, key)
        if section == "model" and value != OmegaConf.select(saved, key):
            raise InputError(f"{override}: a resumed run keeps its model")
        if section == "stages" and value[: len(saved.stages)] != list(saved.stages):
            raise InputError(f"{override}: a resumed run can only add stages to {saved.stages}")
        if section in saved:
            OmegaConf.update(saved, key, value, merge=False)
    return saved


def _absolute(paths: Any) -> str | list[Any]:
    if OmegaConf.is_list(paths):
        return [_absolute(path) for path in paths]
    return str(Path(str(paths)).expanduser().absolute())


@hydra.main(config_path=str(CONF), config_name="train", version_base="1.3")
def _job(config: DictConfig) -> None:
    job = HydraConfig.get()
    # In a sweep, Hydra takes a job's error and goes on with the next job.
    with one_line_errors(*CONFIG_ERRORS) if job.mode == RunMode.RUN else nullcontext():
        _train(config, job)


def _train(config: DictConfig, job: HydraConf) -> None:
    run = Path(job.runtime.output_dir)
    # Lightning starts the other ranks by running this command again.
    first_rank = os.environ.get("LOCAL_RANK", "0") == "0"
    if config.resume is not None:
        run = Path(_run_folder(config.resume, ""))
        config = _resumed(config, run, job.overrides.task)
    elif first_rank and any(run.glob("*/*.ckpt")):
        raise InputError(f"{run} already holds a run; continue it with resume={run}")
    for key in PATH_KEYS:
        if paths := OmegaConf.select(config, key):
            OmegaConf.update(config, key, _absolute(paths))
    recipe = build_recipe(config)
    if recipe.trainer.devices > 1 and job.mode == RunMode.MULTIRUN:
        raise InputError(
            "-m needs trainer.devices=1: each further rank would rerun the whole sweep"
        )

    from picec.training.run import train

    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    plain: Any = OmegaConf.to_container(config, resolve=True)
    if first_rank:
        with atomic_write(run / SAVED_CONFIG) as file:
            file.write(OmegaConf.to_yaml(plain).encode())
    train(recipe, run, plain)


def main() -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise its errors instead of printing them
    with one_line_errors(*CONFIG_ERRORS):
        try:
            _job()
        except OverrideParseException as error:
            raise InputError(
                f"cannot read {error.override} ({describe(error)}); "
                "a value with = , ( or accents needs quotes: \"key='value'\""
            ) from error
        except ConfigCompositionException as error:
            if isinstance(error.__cause__, ConfigAttributeError | ConfigKeyError):
                raise InputError(
                    f"{describe(error)} There is no such setting; --cfg job lists them"
                ) from error
            raise
