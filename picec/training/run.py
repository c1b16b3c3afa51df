"""A whole PIC-EC run: its stages in order, ending with a weight file."""

import json
import logging
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch

from picec.atomic import atomic_write
from picec.errors import InputError
from picec.networks.model import SIDE_MULTIPLE, PicEC
from picec.perceptual import Perceptual
from picec.training.checkpoints import LATEST, read_checkpoint
from picec.training.data import PhotoData
from picec.training.fit import fit
from picec.training.settings import STAGE_NAMES, Recipe
from picec.training.stages import STAGES, CompletionStage, PicECStage
from picec.training.tracking import tracker
from picec.weights import RUN_WEIGHTS, load_model, save_model

log = logging.getLogger(__name__)


def train(recipe: Recipe, run: Path, config: dict[str, Any] | None = None) -> dict[str, float]:
    """Train into the folder `run`, going on from its checkpoints if it has any.

    Returns the last validation scores of each stage. `config` is recorded in W&B.
    """
    torch.manual_seed(recipe.seed)
    model = _initial_model(recipe)
    # All stages are built first, so that a mistake in a late one shows before any training.
    plan = [_prepare(recipe, name, model) for name in recipe.stages]
    for (earlier, _), (later, _) in pairwise(plan):
        _share_discriminator(earlier, later)
    begun = [index for index, name in enumerate(recipe.stages) if (run / name / LATEST).exists()]
    scores_file = run / "scores.json"
    scores = json.loads(scores_file.read_bytes()) if scores_file.exists() else {}
    if recipe.data.leaking_maps:
        log.warning("leaking maps: these scores follow the paper's protocol and flatter the model")
        scores["leaking_maps"] = True

    with tracker(recipe.logger, run, config or {}) as loggers:
        for index, (stage, data) in enumerate(plan):
            if index < max(begun, default=0):
                stage.load_state_dict(read_checkpoint(run / stage.name / LATEST)["state_dict"])
                model.trained.update(stage.trains)
                continue
            if stage.name == "completion" and not {"edge", "color"} <= model.trained:
                log.warning("G3 gets true maps where G1 or G2 is untrained; init=RUN supplies them")
            scores |= fit(stage, data, recipe.trainer, run / stage.name, loggers)
            model.trained.update(stage.trains)
            if stage.trainer.is_global_zero:
                save_model(model, run / RUN_WEIGHTS)
                with atomic_write(scores_file) as file:
                    file.write(json.dumps(scores, indent=2).encode())
    log.info("weights: %s", run / RUN_WEIGHTS)
    return scores


def _initial_model(recipe: Recipe) -> PicEC:
    model = PicEC(recipe.model)
    for source in [recipe.init] if isinstance(recipe.init, str | Path) else recipe.init or []:
        start = load_model(Path(source).expanduser())
        if start.architecture != model.architecture:
            raise InputError(f"init: {source} holds {start.architecture}, not {model.architecture}")
        for name in start.trained:
            model.get_submodule(name).load_state_dict(start.get_submodule(name).state_dict())
        model.trained |= start.trained
    return model


def _prepare(recipe: Recipe, name: str, model: PicEC) -> tuple[PicECStage, PhotoData]:
    settings = getattr(recipe.stage, name)
    settings = replace(settings, steps=recipe.trainer.max_steps or settings.steps)
    if recipe.data.size % SIDE_MULTIPLE or (settings.crop or 0) % SIDE_MULTIPLE:
        raise InputError(f"data.size and stage.{name}.crop must be multiples of {SIDE_MULTIPLE}")
    seed = (recipe.seed, STAGE_NAMES.index(name))
    torch.manual_seed(recipe.seed + STAGE_NAMES.index(name))  # whichever stages came before
    data = PhotoData(recipe.data, recipe.masks, settings.batch_size, settings.crop, seed)
    perceptual = None
    if issubclass(STAGES[name], CompletionStage) and settings.weights.perceptual:
        perceptual = Perceptual(recipe.perceptual.backbone, recipe.perceptual.layers)
    return STAGES[name](model, settings, perceptual, recipe.trainer.precision, recipe.seed), data


def _share_discriminator(earlier: PicECStage, later: PicECStage) -> None:
    """Fine-tuning goes on against the D3 that G3 was trained with."""
    first, second = earlier.settings.adversary, later.settings.adversary
    alike = first.enabled and second.enabled and first.width == second.width
    if earlier.name == "completion" and alike:
        later.discriminator = earlier.discriminator
