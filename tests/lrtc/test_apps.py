"""`lrtc-train`."""

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_dir

import lrtc
from lrtc.demo import sample_video
from lrtc.networks.weights import BUILDERS, SHIPPED
from lrtc.training import app as training_app
from picec.experiments.hydra_app import instantiate
from picec.networks.weights import read_weights

SMOKE = ["experiment=smoke", "trainer=cpu", "logger=disabled"]
MODELS = {"crunet_small": "crunet", "denoiser": "denoiser", "cubenet": "cubenet"}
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
    method = {"crunet": "inpaint", "denoiser": "dp3lrtc", "cubenet": "auto"}[name]
    ours, shipped = (lrtc.complete(CLIP, missing, method, weights=w).data for w in ("whole", None))
    assert np.abs(shipped - CLIP.astype(int)).mean() < np.abs(ours - CLIP.astype(int)).mean()


@pytest.mark.parametrize(("choice", "name"), MODELS.items())
def test_the_shipped_networks_are_the_presets(choice, name):
    assert read_weights(SHIPPED / f"{name}.safetensors", BUILDERS).architecture == model_of(choice)


def test_the_full_crunet_has_the_size_of_drunet():
    with torch.device("meta"):
        count = sum(parameter.numel() for parameter in model_of("crunet").build().parameters())
    assert count == pytest.approx(32.6e6, rel=0.01)
