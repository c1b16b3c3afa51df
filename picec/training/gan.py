"""The loop of PIC-EC's stages: k discriminator updates, then one generator update."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from picec.losses import terms as losses
from picec.training.module import Objective, TrainingModule
from picec.training.schedules import adversarial_weight
from picec.training.settings import StageSettings


@dataclass
class Attempt:
    """One generator pass: its unweighted losses, and what the discriminator must tell apart."""

    losses: dict[str, Tensor]
    real: Tensor
    fake: Tensor


class Stage(TrainingModule):
    """A subclass names its parameters, makes an `Attempt` and scores a validation batch."""

    settings: StageSettings
    matches_features: ClassVar[bool] = False

    def __init__(
        self,
        model: nn.Module,
        settings: StageSettings,
        discriminator: nn.Module | None,
        precision: str,
    ) -> None:
        super().__init__(model, settings, precision)
        self.discriminator = discriminator

    @abstractmethod
    def attempt(self, batch: Any) -> Attempt: ...

    @property
    def has_idle_parameters(self) -> bool:
        return self.discriminator is not None

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        optimizers = super().configure_optimizers()
        if self.discriminator is not None:
            optimizers.append(
                self.adam(self.discriminator.parameters(), self.settings.adversary.lr)
            )
        return optimizers

    def objective(self, batch: Any) -> Objective:
        with self.autocast():
            attempt = self.attempt(batch)
        terms, weights, notes = Objective(attempt.losses, vars(self.settings.weights).copy(), {})
        if self.discriminator is not None:
            notes["discriminator"] = self._update_discriminator(self.discriminator, attempt)
            terms |= self._adversarial_losses(self.discriminator, attempt)
            progress = self.global_step / self.settings.steps
            weights["adversarial"] = adversarial_weight(self.settings.adversary, progress)
            notes["adversarial_weight"] = weights["adversarial"]
        return Objective(terms, weights, notes)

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
