"""A whole run of `lrtc-train`, ending with a weight file."""

from dataclasses import replace
from pathlib import Path

import torch

from lrtc.networks.weights import BUILDERS
from lrtc.training.modules import CRUNetModule, CubeNetModule, DenoiserModule
from lrtc.training.recordings import Recordings
from lrtc.training.settings import Recipe
from lrtc.training.stacknet import StackNetModule
from picec.data.datamodule import PhotoData
from picec.errors import InputError
from picec.experiments.records import Run, read_scores, write_scores
from picec.networks.weights import RUN_WEIGHTS, read_weights, save_model
from picec.training.artifacts import training_run
from picec.training.fit import fit

MODULES = {m.name: m for m in (CRUNetModule, DenoiserModule, CubeNetModule, StackNetModule)}


def train(recipe: Recipe, run: Run) -> dict[str, float]:
    """Train into the run's folder, going on from its checkpoint if it has one."""
    torch.manual_seed(recipe.seed)
    network = read_weights(recipe.init, BUILDERS) if recipe.init else recipe.model.build()
    if network.architecture != recipe.model:
        raise InputError(f"init: {recipe.init} holds {network.architecture}, not {recipe.model}")
    schedule = replace(recipe.stage, steps=recipe.trainer.max_steps or recipe.stage.steps)
    if recipe.data.size % network.multiple or (schedule.crop or 0) % network.multiple:
        raise InputError(f"data.size and stage.crop must be multiples of {network.multiple}")
    module = MODULES[recipe.model.name](network, schedule, recipe.trainer.precision, recipe.seed)
    if isinstance(module, StackNetModule) and recipe.stacks:
        module.recordings = Recordings(Path(recipe.stacks).expanduser())
    data = PhotoData(
        recipe.data, None, schedule.batch_size, schedule.crop, [recipe.seed], run.folder
    )
    with training_run(run, recipe.logger) as tracked:
        folder = run.folder / module.name
        scores = fit(
            module, data, recipe.trainer, folder, tracked, validate_first=bool(recipe.init)
        )
        if module.trainer.is_global_zero:
            save_model(network, run.folder / RUN_WEIGHTS)
            write_scores(scores, run.folder)
    return read_scores(run.folder)
