"""Where a run's curves go: W&B, and a line of text every few steps."""

import logging
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import Logger, WandbLogger

from picec.training.settings import LoggerSettings

log = logging.getLogger(__name__)


@contextmanager
def tracker(settings: LoggerSettings, run: Path, config: dict[str, Any]) -> Iterator[list[Logger]]:
    """One W&B run for all stages of `run`. Its id follows from the folder, so resuming keeps it."""
    if settings.mode == "disabled":
        yield []
        return
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    identity = uuid.uuid5(uuid.NAMESPACE_URL, f"{uuid.getnode()}{run.resolve()}").hex[:12]
    logger = WandbLogger(
        name=run.name,
        save_dir=run,
        id=identity,
        project=settings.project,
        entity=settings.entity,
        mode=settings.mode,
        resume="allow" if settings.mode == "online" else None,
        config=config,
        settings=wandb.Settings(quiet=True, silent=settings.mode == "offline", console="off"),
    )
    exit_code = 1
    try:
        yield [logger]
        exit_code = 0
    finally:
        # Otherwise the next job of a sweep would log into this run.
        wandb.finish(exit_code)


class Progress(Callback):
    """Plain lines, which read as well in a cluster's log as at a terminal."""

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.first_step, self.started = trainer.global_step, time.monotonic()

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any
    ) -> None:
        step = trainer.global_step
        if step % trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            pace = (step - self.first_step) / (time.monotonic() - self.started)
            _report(trainer, f"step {step}/{trainer.max_steps}, {pace:.3g}/s:", validation=False)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        _report(trainer, "validation:", validation=True)


def _report(trainer: Trainer, heading: str, validation: bool) -> None:
    values = [
        f"{name.partition('/')[2].removeprefix('val_')} {value:.4g}"
        for name, value in trainer.callback_metrics.items()
        if ("/val_" in name) == validation
    ]
    if trainer.is_global_zero:
        log.info("%s %s %s", trainer.lightning_module.name, heading, ", ".join(values))
