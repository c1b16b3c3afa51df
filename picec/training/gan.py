"""The loop of PIC-EC's stages: k discriminator updates, then one generator update."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from picec.errors import InputError
from picec.losses import terms as losses
from picec.training.module import Objective, TrainingModule
from picec.training.schedules import adversarial_weight
from picec.training.settings import StageSettings


@dataclass
class GeneratorPass:
    output: Tensor
    """The generator's own, from which `fake` was made."""
    losses: dict[str, Tensor]
    """The terms that need no discriminator, unweighted."""
    real: list[Tensor]
    """The discriminator's inputs."""
    fake: list[Tensor]

    def pairs(self) -> list[Tensor]:
        """The real and the fake inputs as one batch, cut off from the generator."""
        return [torch.cat(pair).detach() for pair in zip(self.real, self.fake, strict=True)]


class GANModule(TrainingModule):
    """A subclass sets a `discriminator` if it has one, and defines `generate`."""

    settings: StageSettings
    matches_features: ClassVar[bool] = False

    def __init__(self, model: nn.Module, settings: StageSettings, precision: str) -> None:
        super().__init__(model, settings, precision)
        self.discriminator: nn.Module | None = None
        self.loss_weights: dict[str, float] = vars(settings.weights).copy()

    @abstractmethod
    def generate(self, batch: Any) -> GeneratorPass: ...

    @property
    def has_idle_parameters(self) -> bool:
        return self.discriminator is not None

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        optimizers = super().configure_optimizers()
        if self.discriminator is not None:
            optimizers.append(torch.optim.Adam(self.discriminator.parameters()))
        return optimizers

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        saved, wanted = (
            {key: x.shape for key, x in state.items() if key.startswith("discriminator.")}
            for state in (checkpoint["state_dict"], self.state_dict())
        )
        if saved != wanted:
            raise InputError(f"{self.name}: a stage that has begun keeps its discriminator")

    def training_step(self, batch: Any, index: int) -> None:
        if self.discriminator is not None and self.micro_batches > 1:
            # The discriminator needs all batches first, and their graphs would not fit together.
            with torch.no_grad(), self.autocast():
                batches = [self.generate(part).pairs() for part in self.split(batch)]
            self._update_discriminator(self.discriminator, batches)
        super().training_step(batch, index)

    def objective(self, batch: Any) -> Objective:
        with self.autocast():
            generated = self.generate(batch)
        if self.discriminator is None:
            return Objective(generated.losses, self.loss_weights, {})
        if self.micro_batches == 1:
            self._update_discriminator(self.discriminator, [generated.pairs()])

        terms = self._adversarial_losses(self.discriminator, generated)
        weight = adversarial_weight(self.settings.adversary, self.global_step / self.settings.steps)
        logs: dict[str, Tensor | float] = {"adversarial_weight": weight}
        if self.settings.adversary.balanced:
            weights = self.loss_weights | {"adversarial": 1.0}
            total = torch.stack([weights[name] * term for name, term in terms.items()]).sum()
            logs["adversarial_weight"] = add_balanced(generated.output, total, weight)
            terms = {name: term.detach() for name, term in terms.items()}
        return Objective(
            generated.losses | terms, self.loss_weights | {"adversarial": weight}, logs
        )

    def _update_discriminator(
        self, discriminator: nn.Module, batches: Sequence[list[Tensor]]
    ) -> None:
        adversary = self.settings.adversary
        # The bare optimiser, because Lightning's wrapper would count these as steps.
        optimizer = self.optimizer(
            1, adversary.lr, adversary.betas or self.settings.betas
        ).optimizer
        for _ in range(adversary.updates):
            optimizer.zero_grad()
            mean = torch.zeros((), device=self.device)
            for pairs in batches:
                with self.autocast():
                    real, fake = discriminator(*pairs)[-1].chunk(2)
                loss = losses.discriminator_adversarial(real, fake) / len(batches)
                self.manual_backward(loss)
                mean += loss.detach()
            self.clip(optimizer)
            optimizer.step()
        self.log(f"{self.name}/discriminator", mean)

    def _adversarial_losses(
        self, discriminator: nn.Module, generated: GeneratorPass
    ) -> dict[str, Tensor]:
        # In eval mode, spectral norm gives the real and the fake pass the same weights.
        discriminator.eval().requires_grad_(False)
        with self.autocast():
            fake = discriminator(*generated.fake)
            terms = {"adversarial": losses.generator_adversarial(fake[-1])}
            if self.matches_features:
                terms["matching"] = losses.feature_distance(fake, discriminator(*generated.real))
        discriminator.train().requires_grad_(True)
        return terms


def add_balanced(output: Tensor, loss: Tensor, ratio: float) -> Tensor:
    """Add `loss` to the next backward pass, with `ratio` times the other losses' gradient norm.

    Both norms are taken at `output`, so the generator is gone through only once. Returns the
    weight that `loss` gets, which that pass fills in.
    """
    [gradient] = torch.autograd.grad(loss, output, retain_graph=True)
    weight = gradient.new_zeros(())

    def add(others: Tensor) -> Tensor:
        weight.copy_(ratio * others.norm() / gradient.norm().clamp_min(1e-12))
        return others + weight * gradient

    output.register_hook(add)
    return weight
