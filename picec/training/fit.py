"""Running one stage under Lightning."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, LightningDataModule, Trainer
from pytorch_lightning.callbacks import EMAWeightAveraging
from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from picec.errors import InputError
from picec.networks.weights import read_checkpoint
from picec.training.callbacks import Pictures, Progress
from picec.training.checkpoints import BEST, LATEST, AtomicCheckpointIO, SaveBest, SaveLatest
from picec.training.cluster import cluster_environment
from picec.training.module import TrainingModule
from picec.training.settings import TrainerSettings
from picec.utils.device import pick_device


@contextmanager
def _without_advice() -> Iterator[None]:
    """On workers, frozen modules, epochs and srun, which are all deliberate here."""
    with warnings.catch_warnings(action="ignore", category=PossibleUserWarning):
        warnings.filterwarnings("ignore", category=FutureWarning, module="pytorch_lightning")
        yield


@_without_advice()
def fit(
    stage: TrainingModule,
    data: LightningDataModule,
    settings: TrainerSettings,
    folder: Path,
    wandb_run: Any = None,
    validate_first: bool = False,
) -> dict[str, float]:
    """Train `stage` to its last step, from the checkpoint in `folder` if any, and validate it."""
    latest = folder / LATEST
    ddp = DDPStrategy(find_unused_parameters=stage.has_idle_parameters, broadcast_buffers=False)
    loggers: list[Logger] = [CSVLogger(folder, name="")]
    if wandb_run:
        loggers.append(WandbLogger(experiment=wandb_run))
    callbacks: list[Callback] = [Progress(), SaveLatest(latest, settings.save_every)]
    callbacks += [SaveBest(folder / BEST), Pictures(folder, wandb_run)]
    if stage.settings.average:
        callbacks.insert(0, EMAWeightAveraging(decay=stage.settings.average, use_buffers=False))
    stage.micro_batches = settings.accumulate_grad_batches
    stage.max_gradient_norm = settings.gradient_clip_val
    automatic = settings.accelerator == "auto"  # for which Lightning would take Apple's MPS
    if settings.compile:
        stage.compile_networks()
    try:
        trainer = Trainer(
            accelerator=pick_device().type if automatic else settings.accelerator,
            devices=settings.devices,
            num_nodes=settings.num_nodes,
            strategy=ddp if settings.ranks > 1 else "auto",
            max_steps=stage.settings.steps,
            max_epochs=-1,
            val_check_interval=settings.validate_every,
            check_val_every_n_epoch=None,
            num_sanity_val_steps=-1 if validate_first and not latest.exists() else 0,
            log_every_n_steps=settings.log_every,
            logger=loggers,
            callbacks=callbacks,
            plugins=[AtomicCheckpointIO(), cluster_environment(settings)],
            default_root_dir=folder,
            use_distributed_sampler=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
    except (MisconfigurationException, ValueError) as error:
        raise InputError(f"trainer: {error}") from error
    trainer.fit(stage, datamodule=data, ckpt_path=latest if latest.exists() else None)
    if stage.settings.average:  # which Lightning leaves out if no step was left to take
        stage.load_state_dict(read_checkpoint(latest)["state_dict"])
    return dict(trainer.validate(stage, datamodule=data, verbose=False)[0])
