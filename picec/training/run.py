"""A whole PIC-EC run: its stages in order, ending with a weight file."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from subprocess import Popen
from typing import Any

import torch

from picec.data.datamodule import PhotoData
from picec.errors import InputError, about, one_line_errors
from picec.experiments.gpus import VISIBLE, visible_gpus
from picec.experiments.records import Run, as_list, read_scores, write_scores
from picec.experiments.worker import apart
from picec.losses.perceptual import Perceptual
from picec.networks.attentive import Attentive, grow
from picec.networks.light import Light
from picec.networks.model import SIDE_MULTIPLE, Architecture, PicEC
from picec.networks.weights import (
    BUILDERS,
    BUILT_IN,
    RUN_WEIGHTS,
    describe_network,
    load_model,
    read_checkpoint,
    restore,
    save_model,
)
from picec.training.artifacts import training_run
from picec.training.callbacks import logged_rows
from picec.training.checkpoints import LATEST
from picec.training.fit import fit
from picec.training.settings import STAGE_NAMES, Recipe
from picec.training.stages import STAGES, PicECStage

log = logging.getLogger(__name__)


def train(recipe: Recipe, run: Run) -> dict[str, float]:
    """Train into the run's folder, going on from its checkpoints if it has any.

    Returns the last validation scores of each stage.
    """
    folder, model = run.folder, _initial_model(recipe)
    pretrained = model.trained.copy()
    # All stages are built first, so that a mistake in a late one shows before any training.
    plan = {name: _prepare(recipe, name, model, folder) for name in recipe.stages}
    for (earlier, _), (later, _) in pairwise(plan.values()):
        _share_discriminator(earlier, later)
    finished, scores = _finished(recipe.stages, folder), read_scores(folder)
    if recipe.data.leaking_maps:
        log.warning("leaking maps: these scores follow the paper's protocol and flatter the model")
        scores["leaking_maps"] = True

    with training_run(run, recipe.logger) as wandb_run, ExitStack() as stack:
        beside = None
        if {"edge", "color"} <= plan.keys() - finished:
            beside = stack.enter_context(_color_beside(recipe, folder))
        for name, (stage, data) in plan.items():
            if name in finished:
                stage.load_state_dict(read_checkpoint(folder / name / LATEST)["state_dict"])
                model.trained.update(stage.trains)
                continue
            if name == "color" and beside:
                _join(beside, folder / name, wandb_run)
            if name == "completion" and not set(model.architecture.paths) <= model.trained:
                log.warning("G3 gets true maps where G1 or G2 is untrained; init=RUN supplies them")
            fine_tunes = not pretrained.isdisjoint(stage.trains)
            scores |= fit(stage, data, recipe.trainer, folder / name, wandb_run, fine_tunes)
            model.trained.update(stage.trains)
            if stage.trainer.is_global_zero:
                save_model(model, folder / RUN_WEIGHTS)
                write_scores(scores, folder)
    return read_scores(folder)


def _finished(stages: list[str], folder: Path) -> set[str]:
    """Those that were scored, and after which another was begun."""
    begun = [index for index, name in enumerate(stages) if (folder / name / LATEST).exists()]
    last, scored = max(begun, default=0), {key.partition("/")[0] for key in read_scores(folder)}
    # Only the edge stage can be unfinished when the next has begun.
    return set(stages[:last]) - ({"edge"} - scored if stages[last] == "color" else set())


@contextmanager
def _color_beside(recipe: Recipe, folder: Path) -> Iterator[Popen[bytes] | None]:
    """The colour stage in another process, on the second GPU, if that is wanted."""
    settings = recipe.trainer
    gpus = [] if settings.accelerator == "cpu" else visible_gpus()
    wanted = len(gpus) > 1 if settings.side_by_side is None else settings.side_by_side
    if settings.ranks > 1 or not wanted:
        yield None
        return
    with apart(
        partial(_train_color, recipe, folder), {VISIBLE: gpus[1]} if gpus[1:] else {}
    ) as process:
        yield process


def _train_color(recipe: Recipe, folder: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("picec").setLevel(logging.INFO)
    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    with one_line_errors():
        fit(
            *_prepare(recipe, "color", _initial_model(recipe), folder),
            recipe.trainer,
            folder / "color",
        )


def _join(process: Popen[bytes], folder: Path, wandb_run: Any) -> None:
    if code := process.wait():
        raise InputError(f"the colour stage ended with the exit status {code}")
    for row in logged_rows(folder) if wandb_run else []:
        wandb_run.log({"trainer/global_step": row.pop("step"), **row})


def _initial_model(recipe: Recipe) -> PicEC:
    torch.manual_seed(recipe.seed)
    model = _new_model(recipe.model)
    for source in as_list(recipe.init):
        start = load_model(source)
        old, new = start.architecture, model.architecture
        grows = isinstance(new, Attentive) and isinstance(old, Light) and old.paths == new.paths
        if not grows and _identity(start) != _identity(model):
            raise InputError(f"init: {source} holds {old}, not {new}")
        for name in start.trained:
            generator, trained = model.get_submodule(name), start.get_submodule(name)
            if grows:
                with about(f"init: {source}"):
                    grow(generator, trained)
            else:
                generator.load_state_dict(trained.state_dict())
        model.trained |= start.trained
    return model


def _identity(model: PicEC) -> tuple[type, str]:
    """Equal for equal architectures, whether their fields are lists or tuples."""
    return type(model.architecture), describe_network(model)["architecture"]


def _new_model(architecture: Any) -> PicEC:
    if not isinstance(architecture, Architecture):
        raise InputError("model: _target_ must be a subclass of picec.networks.model.Architecture")
    model = PicEC(architecture)
    if type(architecture) not in BUILT_IN:
        try:  # now, and not after the training
            restore(model.state_dict(), describe_network(model), BUILDERS)
        except (InputError, TypeError) as error:
            raise InputError(
                f"model: the weights of {type(architecture).__name__} would not load again; "
                "make it a @dataclass of plain values, at the top level of its module"
            ) from error
    return model


def _prepare(recipe: Recipe, name: str, model: PicEC, folder: Path) -> tuple[PicECStage, PhotoData]:
    settings = getattr(recipe.stage, name)
    settings = replace(settings, steps=recipe.trainer.max_steps or settings.steps)
    if recipe.data.size % SIDE_MULTIPLE or (settings.crop or 0) % SIDE_MULTIPLE:
        raise InputError(f"data.size and stage.{name}.crop must be multiples of {SIDE_MULTIPLE}")
    seed = (recipe.seed, STAGE_NAMES.index(name))
    torch.manual_seed(recipe.seed + STAGE_NAMES.index(name))  # whichever stages came before
    data = PhotoData(recipe.data, recipe.masks, settings.batch_size, settings.crop, seed, folder)
    perceptual = Perceptual(**vars(recipe.perceptual)) if recipe.needs_vgg(name) else None
    precision = recipe.trainer.precision
    return STAGES[name](model, settings, perceptual, precision, recipe.seed, recipe.losses), data


def _share_discriminator(earlier: PicECStage, later: PicECStage) -> None:
    """Fine-tuning goes on against the D3 that G3 was trained with."""
    first, second = earlier.settings.adversary, later.settings.adversary
    alike = (
        first.enabled
        and second.enabled
        and (first.kind, first.width) == (second.kind, second.width)
    )
    if earlier.name == "completion" and alike:
        later.discriminator = earlier.discriminator
