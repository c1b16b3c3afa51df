import os
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hypothesis import settings

from picec.data.samples import sample_square
from picec.experiments.hydra_app import CONF, instantiate
from picec.experiments.records import Run
from picec.inference.inpainter import Inpainter
from picec.training.app import TrainConfig
from picec.training.run import train

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def photo():
    image = sample_square("astronaut", 128)
    image.setflags(write=False)
    return image


@pytest.fixture(scope="session")
def hole():
    mask = np.zeros((128, 128), bool)
    mask[40:64, 30:70] = mask[100:, 90:100] = True
    mask.setflags(write=False)
    return mask


@pytest.fixture(scope="session")
def inpainter():
    return Inpainter.load(device="cpu")


@pytest.fixture(scope="session")
def recipe():
    """Builds the recipe that `picec-train` would, from its overrides."""

    def build(*overrides):
        with initialize_config_dir(str(CONF), version_base="1.3"):
            return instantiate(compose("train", list(overrides)), TrainConfig)

    return build


@pytest.fixture(scope="session")
def tiny(recipe):
    """The smoke recipe on the CPU, without a tracker."""
    base = ("experiment=smoke", "logger=disabled", "trainer=cpu", "data.size=32")
    return lambda *overrides: recipe(*base, *overrides)


@pytest.fixture(scope="session")
def trained_run(tiny, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    train(tiny("trainer.max_steps=4"), Run(run))
    return run


@pytest.fixture
def error_of(capsys, caplog):
    """Runs a command that must fail, and returns its single line of error."""

    def run(main, *arguments):
        caplog.clear()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        assert stop.value.code
        [line] = capsys.readouterr().err.splitlines() + caplog.messages
        assert line.startswith("error: ")
        return line

    return run


@pytest.fixture
def hydra_main(tmp_path, monkeypatch):
    """Turns a Hydra app into a function of its arguments. It runs here, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "0")

    def wrap(app):
        def run(arguments):
            quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none"]
            monkeypatch.setattr(sys, "argv", ["app", *arguments, *quiet])
            try:
                app.main()
            finally:
                GlobalHydra.instance().clear()

        return run

    return wrap


@pytest.fixture(scope="session")
def script():
    """The path of an installed command."""
    return lambda name: Path(sys.executable).with_name(name)


@pytest.fixture
def command(tmp_path, script):
    """Runs an installed command in a process of its own, and checks its exit status."""

    def run(name, *arguments, status=0, **variables):
        done = subprocess.run(
            [script(name), *arguments],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


class Blur(torch.nn.Module):
    """Stands in for another project's inpainter: a normalised convolution."""

    def __init__(self, peak, known_is_one):
        super().__init__()
        self.peak, self.known_is_one = peak, known_is_one

    def forward(self, image, mask):
        known = mask if self.known_is_one else 1 - mask
        total, weight = (
            torch.nn.functional.avg_pool2d(x, 15, 1, 7) for x in (image * known, known)
        )
        return self.peak * total / (weight + 1e-6)


@pytest.fixture(scope="session")
def onnx_blur(tmp_path_factory):
    """Writes `Blur` as ONNX with a fixed size, as LaMa's usual export has."""

    @cache
    def write(peak=255, known_is_one=False):
        path = tmp_path_factory.mktemp("onnx") / "blur.onnx"
        inputs = torch.zeros(1, 3, 128, 128), torch.zeros(1, 1, 128, 128)
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(Blur(peak, known_is_one).eval(), inputs, path, verbose=False)
        return path

    return write
