"""The update itself, on a generator and a discriminator of a few numbers each."""

import pytest
import torch
from pytorch_lightning import LightningDataModule
from pytorch_lightning.accelerators import MPSAccelerator
from torch import nn
from torch.utils.data import DataLoader

from picec.networks.weights import read_checkpoint
from picec.training.fit import fit
from picec.training.gan import GANModule, GeneratorPass, add_balanced
from picec.training.settings import Adversary, LossWeights, StageSettings, TrainerSettings

PICTURES = torch.linspace(0.5, 1.5, 8)[:, None]


class Scorer(nn.Linear):
    def forward(self, x):
        return [x, super().forward(x)]


class Toy(GANModule):
    """Real pictures lie about 1, and the generator starts at -1."""

    name, score_names, best_by = "toy", ("error",), ("error", -1)

    def __init__(self, settings):
        super().__init__(nn.Linear(1, 1), settings, "fp32")
        self.model.load_state_dict({"weight": torch.zeros(1, 1), "bias": -torch.ones(1)})
        if settings.adversary.enabled:
            self.discriminator = Scorer(1, 1)
            self.discriminator.load_state_dict(
                {"weight": torch.zeros(1, 1), "bias": torch.zeros(1)}
            )

    def generator_parameters(self):
        return self.model.parameters()

    def generate(self, batch):
        fake = self.model(batch)
        terms = {"pixel": (fake - batch).square().mean(), "color": fake.mean()}
        return GeneratorPass(fake, terms, [batch], [fake])

    def scores(self, batch):
        return {"error": (self.model(batch) - batch).abs()}

    def on_save_checkpoint(self, checkpoint):
        pass


@pytest.fixture
def trained(tmp_path_factory):
    def train(pixel=0, color=0, steps=1, trainer=None, decay=0, **adversary):
        adversary = Adversary(**{"lr": 0.1, "first_weight": 1, "last_weight": 1} | adversary)
        weights = LossWeights(pixel=pixel, color=color)
        toy = Toy(
            StageSettings(steps=steps, lr=0.01, decay=decay, weights=weights, adversary=adversary)
        )
        data = LightningDataModule()
        data.train_dataloader = data.val_dataloader = lambda: DataLoader([PICTURES] * 9, None)
        toy.folder = tmp_path_factory.mktemp("toy")
        fit(toy, data, TrainerSettings(**{"accelerator": "cpu"} | (trainer or {})), toy.folder)
        return toy

    return train


@pytest.fixture(autouse=True)
def no_curves(monkeypatch):
    monkeypatch.setattr("picec.training.callbacks.write_curves", lambda _: None)


def gradient(toy, optimizer=0):
    """The last one at the bias. With a first beta of 0, Adam keeps it."""
    states = read_checkpoint(toy.folder / "latest.ckpt")["optimizer_states"]
    return states[optimizer]["state"][1]["exp_avg"].item()


def test_the_discriminator_prefers_real_pictures_and_the_generator_follows_it(trained):
    toy = trained(steps=3)
    real, fake = (toy.discriminator(x)[-1].mean() for x in (PICTURES, toy.model(PICTURES)))
    assert real > 0.8 > 0.2 > fake
    assert toy.model.bias > -0.98


def test_each_loss_counts_by_its_weight(trained):
    assert gradient(trained(pixel=3, color=5, enabled=False)) == pytest.approx(3 * -4 + 5)
    weak, strong = (gradient(trained(first_weight=weight)) for weight in (0.1, 0.5))
    assert strong == pytest.approx(5 * weak)
    assert weak < 0


@pytest.mark.parametrize("color", [0.01, 100])
def test_a_balanced_pull_is_a_share_of_the_other_losses(trained, color):
    # The discriminator pulls every output up, and the other loss pulls it down.
    toy = trained(color=color, balanced=True, first_weight=0.25)
    assert gradient(toy) == pytest.approx(0.75 * color, rel=1e-4)


def test_a_balanced_loss_without_a_gradient_adds_nothing():
    start = torch.ones(3, requires_grad=True)
    output = 2 * start
    add_balanced(output, 0 * output.sum(), 0.5)
    output.sum().backward()
    assert start.grad.tolist() == [2, 2, 2]


def test_accumulated_batches_train_as_one_large_batch(trained):
    whole, parts = (
        trained(pixel=1, steps=3, trainer={"accumulate_grad_batches": n}) for n in (1, 4)
    )
    torch.testing.assert_close(parts.state_dict(), whole.state_dict())
    for optimizer in (0, 1):
        assert gradient(parts, optimizer) == pytest.approx(gradient(whole, optimizer), abs=1e-5)
    assert parts.global_step == 3


def test_no_gradient_is_left_over_from_an_earlier_update(trained):
    assert gradient(trained(color=5, steps=3, enabled=False)) == pytest.approx(5)
    # A discriminator that stays at 0 is off by 1 on the real pictures.
    assert gradient(trained(lr=0), optimizer=1) == pytest.approx(-1)


def test_the_schedules_act(trained):
    # Under a constant gradient, Adam moves by its learning rate.
    toy = trained(color=1, steps=2, decay=1, enabled=False)
    assert toy.model.bias.item() == pytest.approx(-1 - 0.01 - 0.005)
    toy = trained(color=1, steps=2, balanced=True, first_weight=0.01, rise=[0, 1])
    assert gradient(toy) == pytest.approx(1 - 0.1, rel=1e-4)


@pytest.mark.parametrize(("pixel", "step"), [(1, 3), (0, 1)])
def test_the_best_checkpoint_has_the_least_error(trained, pixel, step):
    toy = trained(pixel, color=1, steps=3, enabled=False, trainer={"validate_every": 1})
    assert read_checkpoint(toy.folder / "best.ckpt")["global_step"] == step


def test_both_gradients_are_clipped(trained):
    toy = trained(pixel=1, trainer={"gradient_clip_val": 0.001})
    assert all(0 < abs(gradient(toy, optimizer)) < 0.001 for optimizer in (0, 1))


def test_auto_passes_over_apples_mps(trained, monkeypatch):
    monkeypatch.setattr(MPSAccelerator, "is_available", staticmethod(lambda: True))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert trained(trainer={"accelerator": "auto"}).trainer.strategy.root_device.type == "cpu"
