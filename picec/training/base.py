"""The loop that every stage shares: k discriminator updates, then one generator update."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torchmetrics import MeanMetric

from picec import losses
from picec.device import fast_dtype
from picec.errors import InputError
from picec.training.muon import Muon
from picec.training.schedules import adversarial_weight, learning_rate
from picec.training.settings import StageSettings


@dataclass
class Attempt:
    """One generator pass: its unweighted losses, and what the discriminator must tell apart."""

    losses: dict[str, Tensor]
    real: Tensor
    fake: Tensor


class Stage(LightningModule, ABC):
    """A subclass names its parameters, makes an `Attempt` and scores a validation batch."""

    name: ClassVar[str]
    score_names: ClassVar[tuple[str, ...]]
    matches_features: ClassVar[bool] = False

    def __init__(
        self, settings: StageSettings, discriminator: nn.Module | None, precision: str
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.settings, self.discriminator, self.precision = settings, discriminator, precision
        self.means = nn.ModuleDict({name: MeanMetric() for name in self.score_names})

    @abstractmethod
    def generator_parameters(self) -> Iterable[Tensor]: ...

    @abstractmethod
    def attempt(self, batch: Any) -> Attempt: ...

    @abstractmethod
    def scores(self, batch: Any) -> dict[str, Tensor]:
        """For each of `score_names`, one value per image."""

    def autocast(self) -> torch.autocast:
        """For forward passes only. Around a whole step it would cache stale weights."""
        native = fast_dtype(self.device) == torch.bfloat16
        enabled = native if self.precision == "auto" else self.precision == "bf16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        stage, betas = self.settings, (self.settings.betas[0], self.settings.betas[1])
        optimizers: list[torch.optim.Optimizer] = [
            Muon(self.generator_parameters(), stage.lr)
            if stage.optimizer == "muon"
            else torch.optim.Adam(self.generator_parameters(), stage.lr, betas)
        ]
        if self.discriminator is not None:
            optimizers.append(
                torch.optim.Adam(self.discriminator.parameters(), stage.adversary.lr, betas)
            )
        return optimizers

    def training_step(self, batch: Any, _: int) -> None:
        weights = vars(self.settings.weights).copy()
        with self.autocast():
            attempt = self.attempt(batch)
        terms, notes = attempt.losses, dict[str, Tensor | float]()
        if self.discriminator is not None:
            notes["discriminator"] = self._update_discriminator(self.discriminator, attempt)
            terms |= self._adversarial_losses(self.discriminator, attempt)
            progress = self.global_step / self.settings.steps
            weights["adversarial"] = adversarial_weight(self.settings.adversary, progress)
            notes["adversarial_weight"] = weights["adversarial"]
        for name, value in terms.items():
            if not value.isfinite():
                raise InputError(
                    f"{self.name}: the {name} loss is {value:g} at step {self.global_step}"
                )

        notes["lr"] = learning_rate(self.settings, self.global_step)
        optimizer = self.trainer.strategy._lightning_optimizers[0]
        optimizer.param_groups[0]["lr"] = notes["lr"]
        optimizer.zero_grad()
        self.manual_backward(torch.stack([weights[name] * terms[name] for name in terms]).sum())
        optimizer.step()
        self.log_dict({f"{self.name}/{name}": value for name, value in (terms | notes).items()})

    def _update_discriminator(self, discriminator: nn.Module, attempt: Attempt) -> Tensor:
        # The bare optimiser, because Lightning's wrapper would count these as steps.
        optimizer = self.trainer.optimizers[1]
        optimizer.param_groups[0]["lr"] = self.settings.adversary.lr
        both = torch.cat([attempt.real, attempt.fake.detach()])
        for _ in range(self.settings.adversary.updates):
            with self.autocast():
                loss = losses.discriminator_adversarial(*discriminator(both)[-1].chunk(2))
            optimizer.zero_grad()
            self.manual_backward(loss)
            optimizer.step()
        return loss.detach()

    def _adversarial_losses(self, discriminator: nn.Module, attempt: Attempt) -> dict[str, Tensor]:
        # In eval mode, spectral norm gives the real and the fake pass the same weights.
        discriminator.eval().requires_grad_(False)
        with self.autocast():
            fake = discriminator(attempt.fake)
            terms = {"adversarial": losses.generator_adversarial(fake[-1])}
            if self.matches_features:
                terms["matching"] = losses.feature_distance(fake, discriminator(attempt.real))
        discriminator.train().requires_grad_(True)
        return terms

    def validation_step(self, batch: Any, _: int) -> None:
        for name, values in self.scores(batch).items():
            self.means[name].update(values)  # type: ignore[operator]

    def on_validation_epoch_end(self) -> None:
        for name, mean in self.means.items():
            assert isinstance(mean, MeanMetric)
            self.log(f"{self.name}/val_{name}", mean.compute(), sync_dist=True)
            mean.reset()
