"""Running one stage under Lightning."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from pytorch_lightning import LightningDataModule, Trainer
from pytorch_lightning.loggers import CSVLogger, Logger
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from picec.errors import InputError
from picec.training.base import Stage
from picec.training.checkpoints import LATEST, AtomicCheckpointIO, SaveLatest
from picec.training.settings import TrainerSettings
from picec.training.tracking import Progress


def fit(
    stage: Stage,
    data: LightningDataModule,
    settings: TrainerSettings,
    folder: Path,
    loggers: Sequence[Logger] = (),
) -> dict[str, float]:
    """Train `stage` to its last step, from the checkpoint in `folder` if any, and validate it."""
    latest = folder / LATEST
    # With a discriminator, each backward pass reaches only one of the two networks.
    ddp = DDPStrategy(
        find_unused_parameters=stage.discriminator is not None, broadcast_buffers=False
    )
    try:
        trainer = Trainer(
            accelerator=settings.accelerator,
            devices=settings.devices,
            strategy=ddp if settings.devices > 1 else "auto",
            max_steps=stage.settings.steps,
            max_epochs=-1,
            val_check_interval=settings.validate_every,
            check_val_every_n_epoch=None,
            num_sanity_val_steps=0,
            log_every_n_steps=settings.log_every,
            logger=[CSVLogger(folder, name=""), *loggers],
            callbacks=[Progress(), SaveLatest(latest, settings.save_every)],
            plugins=[AtomicCheckpointIO()],
            default_root_dir=folder,
            use_distributed_sampler=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
    except (MisconfigurationException, ValueError) as error:
        raise InputError(f"trainer: {error}") from error
    with warnings.catch_warnings():
        # Advice on workers, frozen modules and epochs, which are all deliberate here.
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", category=FutureWarning, module="pytorch_lightning")
        trainer.fit(stage, datamodule=data, ckpt_path=latest if latest.exists() else None)
        return dict(trainer.validate(stage, datamodule=data, verbose=False)[0])
