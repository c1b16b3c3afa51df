"""A training step of the paper's model beside a plain loop, and the experiment commands."""

import logging
import statistics
import time
import warnings
from functools import partial
from itertools import repeat
from pathlib import Path

import inputs
import numpy as np
import torch
from plain_networks import plain
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import LambdaCallback
from timing import command, compared, comparisons, row, seconds, table
from torch.utils.data import default_collate

from picec.guides.inputs import Example, example
from picec.losses import terms as losses
from picec.losses.perceptual import Perceptual
from picec.networks.model import GENERATORS, PicEC
from picec.networks.paper import Paper
from picec.training.callbacks import logged_rows
from picec.training.settings import PerceptualSettings, StageSettings
from picec.training.stages import STAGES, CompletionStage, PicECStage
from picec.utils.arrays import to_unit

STEPS = 3
BATCH, SIDE = 2, 128


def _plain_step(stage: PicECStage, batch: Example, optimizers: list[torch.optim.Optimizer]) -> None:
    """The same losses in float32, with a generator pass for each discriminator update."""
    discriminator, weights = stage.discriminator, vars(stage.settings.weights)
    assert discriminator is not None
    perceptual, stage.perceptual = stage.perceptual, None
    for _ in range(stage.settings.adversary.updates):
        with torch.no_grad():
            generated = stage.generate(batch)
        optimizers[1].zero_grad()
        scores = (discriminator(x.contiguous())[-1] for x in (*generated.real, *generated.fake))
        losses.discriminator_adversarial(*scores).backward()
        optimizers[1].step()
    stage.perceptual = perceptual
    generated = stage.generate(batch)
    loss = losses.generator_adversarial((fake := discriminator(*generated.fake))[-1])
    if stage.matches_features:
        generated.losses["matching"] = losses.feature_distance(fake, discriminator(*generated.real))
    optimizers[0].zero_grad()
    sum((weights[name] * term for name, term in generated.losses.items()), loss).backward()
    optimizers[0].step()


def _our_step(stage: PicECStage, batch: Example) -> float:
    ends: list[float] = []
    clock = LambdaCallback(on_train_batch_end=lambda *_: ends.append(time.perf_counter()))
    Trainer(
        accelerator="cpu",
        max_steps=STEPS + 1,
        limit_val_batches=0,
        callbacks=[clock],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    ).fit(stage, repeat(batch))
    return float(np.median(np.diff(ends)))


def training(_: Path) -> None:
    comparisons(f"A training step of `model=paper`, {BATCH} photos of {SIDE} px")
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    photo = to_unit(inputs.photo(SIDE, SIDE))
    batch = default_collate([example(photo, inputs.strokes(n, SIDE)) for n in range(BATCH)])
    perceptual = Perceptual(**vars(PerceptualSettings()))
    for name, kind in STAGES.items():
        model = PicEC(Paper())
        model.trained = set(GENERATORS)
        stage = kind(
            model, StageSettings(), perceptual if issubclass(kind, CompletionStage) else None
        )
        peer = plain(stage)
        peer.setup("fit")
        step = partial(_plain_step, peer, batch, peer.configure_optimizers())
        with warnings.catch_warnings(action="ignore"):
            compared(name, _our_step(stage, batch), "Plain loop", seconds(step, STEPS, warm=True))


def experiments(folder: Path) -> None:
    table("Experiments by size", "Command", "Seconds", "GB", "Waiting for data, %")
    for count in (100, 1000):
        photos, _ = inputs.photo_folders(root := folder / str(count), count, 256)
        common = (f"data.root={photos}", "logger=disabled")
        steps = ("experiment=completion", "trainer.max_steps=10", "trainer.log_every=5")
        held_out = f"data.split=[{count},4,0]"
        cost = command("picec-train", *common, *steps, held_out, f"hydra.run.dir={root}/run")
        logged = logged_rows(root / "run/completion")
        wait = statistics.fmean(v for r in logged for k, v in r.items() if "data_wait" in k)
        row(f"`picec-train`, 10 steps, {count:,} photos", *cost, 100 * wait)
        scoring = ("methods=picec", "metrics=[l1,psnr,ssim]", "masks.squares=[96]", "masks.bins=[]")
        limit = f"limit={count // 10}"
        cost = command(
            "picec-evaluate",
            *common,
            *scoring,
            "protocols=full",
            limit,
            f"hydra.run.dir={root}/scores",
        )
        row(f"`picec-evaluate`, {count // 10} photos", *cost, "")
