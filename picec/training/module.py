"""What every LightningModule here shares: the optimiser, one update, and validation."""

import logging
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torchmetrics import MeanMetric

from picec.errors import InputError, describe
from picec.networks.weights import NETWORK, describe_network
from picec.training.muon import Muon
from picec.training.schedules import learning_rate
from picec.training.settings import Schedule
from picec.utils.device import fast_dtype

log = logging.getLogger(__name__)


@contextmanager
def tolerated(what: str) -> Iterator[None]:
    """For scores and pictures, which are not worth a training run."""
    try:
        yield
    except Exception as error:
        log.warning("%s failed, and training goes on: %s", what, describe(error))


class Objective(NamedTuple):
    terms: dict[str, Tensor]
    weights: dict[str, float]
    """One for each of the `terms`."""
    notes: dict[str, Tensor | float]
    """Logged, but not minimised."""


class TrainingModule(LightningModule, ABC):
    name: ClassVar[str]
    score_names: ClassVar[tuple[str, ...]]
    best_by: ClassVar[tuple[str, int]]
    """The score that picks the best checkpoint, and 1 if higher is better or else -1."""

    def __init__(self, model: Any, settings: Schedule, precision: str) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.settings, self.precision = model, settings, precision
        self.means = nn.ModuleDict({name: MeanMetric() for name in self.score_names})

    @abstractmethod
    def generator_parameters(self) -> Iterable[Tensor]: ...

    @abstractmethod
    def objective(self, batch: Any) -> Objective: ...

    @abstractmethod
    def scores(self, batch: Any) -> dict[str, Tensor]:
        """For each of `score_names`, one value per image."""

    def panels(self, batch: Any) -> list[dict[str, np.ndarray]]:
        """Rows of pictures that show a validation batch."""
        return []

    def compile_networks(self) -> None:
        self.model.compile()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[NETWORK] = describe_network(self.model)

    @property
    def has_idle_parameters(self) -> bool:
        """Whether a backward pass reaches only some of the parameters, which DDP must be told."""
        return False

    def autocast(self) -> torch.autocast:
        """For forward passes only. Around a whole step it would cache stale weights."""
        native = fast_dtype(self.device) == torch.bfloat16
        enabled = native if self.precision == "auto" else self.precision == "bf16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def adam(self, parameters: Iterable[Tensor], lr: float) -> torch.optim.Adam:
        return torch.optim.Adam(parameters, lr, (self.settings.betas[0], self.settings.betas[1]))

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        build = Muon if self.settings.optimizer == "muon" else self.adam
        return [build(self.generator_parameters(), self.settings.lr)]

    def training_step(self, batch: Any, _: int) -> None:
        terms, weights, notes = self.objective(batch)
        notes["lr"] = learning_rate(self.settings, self.global_step)
        optimizer = self.trainer.strategy._lightning_optimizers[0]
        optimizer.param_groups[0]["lr"] = notes["lr"]
        optimizer.zero_grad()
        self.manual_backward(torch.stack([weights[name] * terms[name] for name in terms]).sum())
        # Only now, since reading a value makes the host wait for a GPU.
        for name, value in terms.items():
            if not value.isfinite():
                raise InputError(
                    f"{self.name}: the {name} loss is {value:g} at step {self.global_step}"
                )
        self.log_dict({f"{self.name}/{name}": value for name, value in (terms | notes).items()})
        optimizer.step()

    def validation_step(self, batch: Any, _: int) -> None:
        with tolerated("scoring"):
            for name, values in self.scores(batch).items():
                self.means[name].update(values)  # type: ignore[operator]

    def on_validation_epoch_end(self) -> None:
        for name, mean in self.means.items():
            assert isinstance(mean, MeanMetric)
            with warnings.catch_warnings(action="ignore"):  # of a mean that scoring never fed
                value = mean.compute()
            if value.isfinite():
                self.log(f"{self.name}/val_{name}", value, sync_dist=True)
            mean.reset()
