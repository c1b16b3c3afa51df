"""The examples of a generator and a loss that live outside the package."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from picec import Inpainter, InputError
from picec.experiments.records import Run
from picec.networks.light import Light
from picec.networks.model import Architecture
from picec.networks.weights import load_model
from picec.training import app
from picec.training.callbacks import logged_rows
from picec.training.run import train
from picec.training.settings import CustomLoss

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = ["data.size=32", "trainer=cpu", "logger=disabled", "trainer.max_steps=1"]


@pytest.fixture
def example(hydra_main, monkeypatch):
    monkeypatch.setattr("picec.training.callbacks.write_curves", lambda _: None)

    def run(name, *overrides):
        monkeypatch.syspath_prepend(EXAMPLES / name)
        hydra_main(app)([f"--config-dir={EXAMPLES / name}/configs", *QUICK, *overrides])

    return run


def test_an_own_generator_trains_and_inpaints_once_it_is_trusted(example, monkeypatch, photo, hole):
    own = ["model=dilated", "model.width=8"]
    example("own_generator", *own, "experiment=smoke", "stages=[joint]", "hydra.run.dir=run")
    example("own_generator", *own, "stages=[edge]", "init=run", "hydra.run.dir=more")
    monkeypatch.delitem(sys.modules, "dilated")
    with pytest.raises(InputError, match=r"dilated\.Dilated.*PICEC_MODULES"):
        Inpainter.load("run")
    monkeypatch.setenv("PICEC_MODULES", "other,dilated")
    result = Inpainter.load("run")(photo, hole)
    np.testing.assert_array_equal(result[~hole], photo[~hole])
    assert 0 < np.abs(result[hole] - photo[hole].astype(float)).mean() < 80
    assert load_model("run").completion.network[-2].weight.any()


def test_an_own_loss_is_logged_and_counts_by_its_weight(example):
    common = ["experiment=smoke", "stages=[completion]", "trainer.log_every=1"]
    example("own_loss", *common, "hydra.run.dir=plain")
    for weight in (0, 50):
        own = ["losses=spectrum", f"losses.spectrum.weight={weight}"]
        example("own_loss", *common, *own, f"hydra.run.dir=run{weight}")
    plain, off, on = (
        load_model(run).completion.output.weight for run in ("plain", "run0", "run50")
    )
    assert torch.equal(plain, off)
    assert not torch.equal(plain, on)
    assert next(logged_rows(Path("run50/completion")))["completion/spectrum"] > 0


@dataclass
class Sharper(Light):
    def draw_edges(self, logits):
        return (9 * logits).sigmoid()


class Forgetful(Architecture):
    def __init__(self, width=4):
        self.width = width

    def network(self, inputs, outputs):
        return nn.Sequential(nn.Conv2d(inputs, self.width, 1), nn.Conv2d(self.width, outputs, 1))


@dataclass
class Shrinking(Architecture):
    def network(self, inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3)


def test_a_subclass_of_a_built_in_model_comes_back_as_itself(tiny, tmp_path):
    model = Sharper(widths=[8] * 4, guide_widths=[8] * 4)
    train(replace(tiny("stages=[edge]", "trainer.max_steps=1"), model=model), Run(tmp_path))
    assert load_model(tmp_path).architecture == model


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": Forgetful(width=6)}, "would not load again"),
        ({"model": Shrinking()}, r"gives \(4, 1, 30, 30\) in place of"),
        ({"losses": {"mine": CustomLoss(lambda a, b, _: a - b, 1, "edges")}}, "a single number"),
    ],
)
def test_a_mistake_in_an_own_part_is_named_before_any_step(tiny, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        train(replace(tiny("stages=[edge]"), **change), Run(tmp_path))
    assert not list(tmp_path.rglob("*.ckpt"))
