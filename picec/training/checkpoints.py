"""Checkpoints that survive a crash, and signals that save before they stop a run."""

import math
import signal
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.networks.weights import read_checkpoint
from picec.training.module import TrainingModule

LATEST = "latest.ckpt"

BEST = "best.ckpt"


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own writer copies onto the target and swallows a PermissionError."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with atomic_write(Path(path)) as file:
            torch.save(checkpoint, file)

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(Path(path))


class SaveBest(Callback):
    """Saves after a validation that beats all earlier ones, including those before a restart."""

    def __init__(self, path: Path) -> None:
        self.path, self.best = path, -math.inf
        if path.exists():
            self.best = read_checkpoint(path)["best"]

    def on_save_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint["best"] = self.best

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, TrainingModule)
        if trainer.sanity_checking:
            return
        name, sign = pl_module.best_by
        score = sign * float(trainer.callback_metrics.get(f"{pl_module.name}/val_{name}", math.nan))
        if trainer.strategy.broadcast(score > self.best):
            self.best = score
            trainer.save_checkpoint(self.path, weights_only=False)


class SaveLatest(Callback):
    """Saves every few steps, at the last one, and on SIGTERM or Ctrl-C, which then end the run."""

    def __init__(self, path: Path, every: int) -> None:
        self.path, self.every = path, every
        self.received = 0
        self.previous: dict[signal.Signals, Any] = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # This replaces Lightning's handler, which exits with 0 and can hang under DDP.
        for number in (signal.SIGTERM, signal.SIGINT):
            self.previous[number] = signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        self.received = number
        # Sent to the whole job, the signal kills the loader's workers. torch would then raise
        # in the middle of this step.
        if hasattr(signal, "SIGCHLD"):
            self.previous.setdefault(signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_DFL))

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any
    ) -> None:
        received = trainer.strategy.reduce(
            torch.tensor(self.received, device=pl_module.device), None, "max"
        )
        step = trainer.global_step
        if received or step % self.every == 0 or step == trainer.max_steps:
            # A finite loss can still have a gradient that is not.
            if not all(parameter.isfinite().all() for parameter in pl_module.parameters()):
                raise InputError(f"{pl_module.name}: the weights are not finite after step {step}")
            trainer.save_checkpoint(self.path, weights_only=False)
        if received:
            raise SystemExit(128 + int(received))

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self._restore_handlers()
        if self.received and not isinstance(exception, SystemExit):  # it hit a wait for data
            raise SystemExit(128 + self.received)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._restore_handlers()
        if self.received:
            raise SystemExit(128 + self.received)

    def _restore_handlers(self) -> None:
        for number, handler in self.previous.items():
            signal.signal(number, handler)
