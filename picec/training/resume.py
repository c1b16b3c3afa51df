"""One job of a training app: its folder, its saved settings, and resuming."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from picec.errors import InputError
from picec.experiments.folders import SAVED_CONFIG
from picec.experiments.hydra_app import checked, instantiate, recorded, refuse_taken
from picec.experiments.inert import refuse_inert
from picec.experiments.records import Run, is_first_rank, srun_step
from picec.networks.shipped import SHIPPED
from picec.training.settings import BETAS

PATH_KEYS = ("data.root", "masks.root", "init", "stacks")
"""Saved as absolute paths, so that a run resumes from any folder."""


def _run_folder(resume: str | None, fresh: str) -> str:
    """Checked here because Hydra creates this folder before the app starts."""
    if resume is None:
        step = srun_step()  # whose ranks each read another time from the clock
        return str(Path(fresh).with_name(step)) if step else fresh
    folder = Path(resume).expanduser()
    if not (folder / SAVED_CONFIG).is_file():
        raise InputError(f"resume={resume} is not a training run: it has no {SAVED_CONFIG}")
    return str(folder)


OmegaConf.register_new_resolver("run_folder", _run_folder, replace=True)
OmegaConf.register_new_resolver("shipped_weights", lambda: str(SHIPPED), replace=True)


def begin_job(config: DictConfig, run: Run, schema: type) -> tuple[Any, Run]:
    """The checked settings, which are also written into the run's folder, and that run."""
    if config.resume is not None:
        run = replace(run, folder=Path(_run_folder(config.resume, "")))
        config = _resumed(_saved(run, schema), config, run.overrides)
    for key in PATH_KEYS:
        if paths := OmegaConf.select(config, key):
            OmegaConf.update(config, key, _absolute(paths))
    if config.resume is None:
        advice = f"choose another hydra.run.dir, or continue a training with resume={run.folder}"
        refuse_taken(config, run, schema, advice, is_first_rank())
    recipe = instantiate(config, schema)
    if hasattr(recipe, "inert"):
        refuse_inert(recipe.inert(), run.overrides)
    run = recorded(config, run, write=is_first_rank())
    import pytorch_lightning  # sets its own level on import

    logging.getLogger(pytorch_lightning.__name__).setLevel(logging.WARNING)
    return recipe, run


def _saved(run: Run, schema: type) -> DictConfig:
    saved = checked(OmegaConf.load(run.folder / SAVED_CONFIG), schema)
    # The first release took `betas` under Muon, and gave them to the discriminator alone.
    for stage in [saved.stage] if "betas" in saved.stage else saved.stage.values():
        if stage.optimizer == "muon" and stage.betas != BETAS:
            if "adversary" in stage:
                stage.adversary.betas = stage.betas
            stage.betas = BETAS
    return saved


def _resumed(saved: DictConfig, config: DictConfig, overrides: list[str]) -> DictConfig:
    """The run's own settings, changed only by what this command line names."""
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
