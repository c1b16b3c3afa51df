"""`lrtc-train`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_dir

import lrtc
from lrtc.demo import sample_video
from lrtc.networks.weights import BUILDERS, SHIPPED
from lrtc.settings import METHODS
from lrtc.training import app as training_app
from picec.experiments.hydra_app import instantiate
from picec.networks.weights import read_weights

SMOKE = ["experiment=smoke", "trainer=cpu", "logger=disabled"]
MODELS = {
    "crunet_small": "crunet",
    "denoiser": "denoiser",
    "cubenet": "cubenet",
    "stacknet": "stacknet",
}
CLIP = sample_video(6)[40:88, 60:108]


@pytest.fixture
def train(hydra_main):
    return hydra_main(training_app)


def model_of(choice):
    with initialize_config_dir(str(training_app.ROOT.parent), version_base="1.3"):
        return instantiate(compose("config", [f"model={choice}"]), training_app.TrainConfig).model


@pytest.mark.parametrize(("choice", "name"), MODELS.items())
def test_each_network_trains_resumes_to_the_same_bits_and_is_used(train, choice, name):
    common = [*SMOKE, f"model={choice}", "stage.decay=0"]
    train([*common, "hydra.run.dir=whole", "trainer.max_steps=4"])
    train([*common, "hydra.run.dir=parts", "trainer.max_steps=2"])
    train(["resume=parts", "trainer.max_steps=4"])
    whole, parts = (read_weights(run, BUILDERS).state_dict() for run in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, rtol=0, atol=0)

    missing = np.random.default_rng(0).random(CLIP.shape) > 0.2
    method = {"crunet": "inpaint", "denoiser": "dp3lrtc", "cubenet": "auto", "stacknet": "dap"}[
        name
    ]
    method = (
        replace(METHODS[method], sigma=0.1, mu=1, iterations=30) if name == "denoiser" else method
    )
    ours, shipped = (lrtc.complete(CLIP, missing, method, weights=w).data for w in ("whole", None))
    assert np.abs(shipped - CLIP.astype(int)).mean() < np.abs(ours - CLIP.astype(int)).mean()


@pytest.mark.parametrize(("choice", "name"), MODELS.items())
def test_the_shipped_networks_are_the_presets(choice, name):
    assert read_weights(SHIPPED / f"{name}.safetensors", BUILDERS).architecture == model_of(choice)


def test_stacknet_learns_from_real_recordings(train, error_of):
    rng = np.random.default_rng(0)
    for kind, shape in (
        ("video", (20, 24, 3, 5)),
        ("scan", (9, 40, 12)),
        ("spectra", (40, 40, 50)),
    ):
        Path("stacks", kind).mkdir(parents=True)
        np.save(f"stacks/{kind}/one.npy", rng.integers(255, size=shape, dtype=np.uint8))
    common = [*SMOKE, "model=stacknet", "trainer.max_steps=4"]
    train([*common, "hydra.run.dir=real", "stacks=stacks"])
    train([*common, "hydra.run.dir=made_up"])
    real, made_up = (read_weights(run, BUILDERS).output.weight for run in ("real", "made_up"))
    assert not torch.equal(real, made_up)
    assert "has no files in video/" in error_of(train, *common, "stacks=real")
    assert "photos alone" in error_of(train, *SMOKE, "model=denoiser", "stacks=stacks")
    assert "cannot act" in error_of(train, *SMOKE, "stage.betas=[0.5,0.9]")


def test_the_full_crunet_has_the_size_of_drunet():
    with torch.device("meta"):
        count = sum(parameter.numel() for parameter in model_of("crunet").build().parameters())
    assert count == pytest.approx(32.6e6, rel=0.01)
