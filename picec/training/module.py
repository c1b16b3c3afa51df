"""What every LightningModule here shares: the optimiser, one update, and validation."""

import logging
import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from lightning_utilities import apply_to_collection
from pytorch_lightning import LightningModule
from pytorch_lightning.core.optimizer import LightningOptimizer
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
def warn_on_error(what: str) -> Iterator[None]:
    """For scores and pictures, which are not worth a training run."""
    try:
        yield
    except Exception as error:
        log.warning("%s failed, and training goes on: %s", what, describe(error))


class Objective(NamedTuple):
    terms: dict[str, Tensor]
    weights: dict[str, float]
    """One for each of the `terms`."""
    logs: dict[str, Tensor | float]
    """Logged, but not minimised."""


class TrainingModule(LightningModule, ABC):
    name: ClassVar[str]
    score_names: ClassVar[tuple[str, ...]]
    best_by: ClassVar[tuple[str, int]]
    """The score that picks the best checkpoint, and 1 if higher is better or else -1."""

    seed = 0
    micro_batches = 1
    """How many batches an update accumulates. They arrive as one, and `objective` sees each."""
    max_gradient_norm: float | None = None
    _micro_batch = 0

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

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        [group] = checkpoint["optimizer_states"][0]["param_groups"]
        if ("betas" in group) != (self.settings.optimizer == "adam"):
            raise InputError(f"{self.name}: a stage that has begun keeps its optimizer")

    @property
    def has_idle_parameters(self) -> bool:
        """Whether a backward pass reaches only some of the parameters, which DDP must be told."""
        return False

    def autocast(self) -> torch.autocast:
        """For forward passes only. Around a whole step it would cache stale weights."""
        native = fast_dtype(self.device) == torch.bfloat16
        enabled = native if self.precision == "auto" else self.precision == "bf16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        kind = Muon if self.settings.optimizer == "muon" else torch.optim.Adam
        return [kind(self.generator_parameters(), self.settings.lr)]

    def optimizer(self, index: int, lr: float, betas: Sequence[float]) -> LightningOptimizer:
        """With this step's settings, which a checkpoint must not overrule."""
        optimizers = self.optimizers()
        optimizer = optimizers[index] if isinstance(optimizers, list) else optimizers
        assert isinstance(optimizer, LightningOptimizer)
        [group] = optimizer.param_groups
        group["lr"] = lr
        if "betas" in group:
            group["betas"] = tuple(betas)
        return optimizer

    @property
    def micro_step(self) -> int:
        """The number of the batch at hand, counted over the stage. It seeds what is random."""
        return self.global_step * self.micro_batches + self._micro_batch

    def split(self, batch: Any) -> Iterator[Any]:
        """A step's batches. Each seeds torch, so that noise and dropout resume exactly."""
        for index in range(self.micro_batches):
            self._micro_batch = index
            seeds = np.random.SeedSequence([self.seed, self.micro_step, self.global_rank])
            torch.manual_seed(int(seeds.generate_state(1)[0]))
            yield apply_to_collection(
                batch, Tensor, lambda x: x.tensor_split(self.micro_batches)[self._micro_batch]
            )

    def clip(self, optimizer: torch.optim.Optimizer) -> None:
        if self.max_gradient_norm:
            self.clip_gradients(optimizer, self.max_gradient_norm, "norm")

    def training_step(self, batch: Any, _: int) -> None:
        lr = learning_rate(self.settings, self.global_step)
        optimizer = self.optimizer(0, lr, self.settings.betas)
        optimizer.zero_grad()
        means: dict[str, Any] = defaultdict(float)
        for part in self.split(batch):
            terms, weights, logs = self.objective(part)
            total = torch.stack([weights[name] * terms[name] for name in terms]).sum()
            self.manual_backward(total / self.micro_batches)
            for name, value in (terms | logs).items():
                means[name] += torch.as_tensor(value).detach() / self.micro_batches
        # Only now, since reading a value makes the host wait for a GPU.
        for name in terms:
            if not (value := means[name]).isfinite():
                raise InputError(
                    f"{self.name}: the {name} loss is {value:g} at step {self.global_step}"
                )
        self.log_dict({f"{self.name}/{name}": x for name, x in (means | {"lr": lr}).items()})
        self.clip(optimizer.optimizer)
        optimizer.step()

    def validation_step(self, batch: Any, _: int) -> None:
        with warn_on_error("scoring"):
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
