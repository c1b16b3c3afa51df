import os

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from hypothesis import settings

from picec.inference import Inpainter
from picec.samples import sample_square
from picec.training.app import CONF, build_recipe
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
            return build_recipe(compose("train", list(overrides)))

    return build


@pytest.fixture(scope="session")
def tiny(recipe):
    """The smoke recipe on the CPU, without a tracker."""
    base = ("experiment=smoke", "logger=disabled", "trainer=cpu", "data.size=32")
    return lambda *overrides: recipe(*base, *overrides)


@pytest.fixture(scope="session")
def trained_run(tiny, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    train(tiny("trainer.max_steps=4"), run)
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
