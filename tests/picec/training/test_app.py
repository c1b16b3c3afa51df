import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from picec.masks import Squares
from picec.networks.paper import Paper
from picec.training import app
from picec.training.checkpoints import read_checkpoint
from picec.training.settings import LossWeights
from picec.weights import load_model

CHOICES = [f"{path.parent.name}={path.stem}" for path in sorted(app.CONF.glob("*/*.yaml"))]
SCRIPT = Path(sys.executable).with_name("picec-train")
QUICK = ["experiment=smoke", "data.size=32", "trainer=cpu", "stages=[edge]"]


@pytest.fixture
def main(tmp_path, monkeypatch):
    """`picec-train` in this process, leaving the logging as it is."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "0")

    def run(arguments):
        quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none"]
        monkeypatch.setattr(sys, "argv", ["picec-train", *arguments, *quiet])
        try:
            app.main()
        finally:
            GlobalHydra.instance().clear()

    return run


def command(*arguments, cwd):
    return subprocess.run(
        [SCRIPT, *arguments], cwd=cwd, capture_output=True, text=True, timeout=600
    )


@pytest.mark.parametrize("choice", CHOICES)
def test_every_config_composes(recipe, tmp_path, choice):
    (tmp_path / "mask.png").touch()
    extra = [f"masks.root={tmp_path}"] if choice == "masks=folder" else []
    built = recipe(choice, "data.root=photos", *extra)
    assert callable(built.masks)
    assert built.model.name == ("paper" if choice == "model=paper" else "light")


def test_the_paper_preset_is_section_4_3(recipe):
    paper = recipe("model=paper")
    assert (paper.model, paper.data.size) == (Paper(), 256)
    assert paper.perceptual.layers == ["relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1"]
    for name, stage in vars(paper.stage).items():
        assert (stage.optimizer, stage.betas, stage.batch_size) == ("adam", [0, 0.9], 8)
        assert (stage.lr, stage.warmup, stage.decay) == (1e-5 if name == "joint" else 1e-4, 0, 0)
        adversary = stage.adversary
        assert (adversary.updates, adversary.lr) == (3, pytest.approx(stage.lr / 10))
        assert (adversary.first_weight, adversary.last_weight) == (
            1 if name == "joint" else 1e-3,
            1,
        )
        assert stage.weights == LossWeights(focal=1, color=1, pixel=1, perceptual=1, matching=10)
    assert recipe("masks=squares").masks == Squares([0.5, 0.5])


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("trainer.max_stepz=3", "'trainer.max_stepz'. There is no such setting"),
        ("+trainer.max_stepz=3", "max_stepz"),
        ("modle=paper", "modle"),
        ("model=heavy", "model/heavy"),
        ("+model.depth=3", "depth"),
        ("trainer.max_steps=many", "trainer.max_steps"),
        ("trainer.max_steps=0", "trainer.max_steps must be at least 1"),
        ("trainer.precision=16", "auto, fp32 or bf16"),
        ("trainer.accelerator=abacus", "abacus"),
        ("data.size=100", "multiples of 16"),
        ("data.root=empty", "empty holds no images"),
        ("data.root=gone", "gone: no such folder"),
        ("data=celeba_hq", "data.root"),
        ("experiment=shipped", "data.root"),
        ("masks=folder", "masks.root"),
        ("resume=gone", "resume=gone is not a training run"),
        ("init=gone", "gone: no such weight file"),
        ("stages=[joint,edge]", "in that order"),
        ("perceptual.backbone=gone.safetensors", "gone.safetensors"),
        ("data.root=a=b", "a=b"),
    ],
)
def test_mistakes_get_one_line(main, error_of, override, cause):
    Path("empty").mkdir()
    assert cause in error_of(main, "experiment=smoke", "logger=disabled", override)
    assert not Path("gone").exists()
    assert not list(Path().rglob("*.ckpt"))


def test_resume_keeps_the_runs_settings_but_for_those_given(main, error_of):
    start = [*QUICK, "logger=disabled", "seed=7", "trainer.max_steps=2", "hydra.run.dir=run"]
    main(start)
    assert "already holds a run" in error_of(main, *start)
    main(["resume=run", "trainer.max_steps=3"])
    assert read_checkpoint(Path("run/edge/latest.ckpt"))["global_step"] == 3
    assert OmegaConf.load("run/config.yaml").seed == 7
    assert "model" in error_of(main, "resume=run", "model=paper")
    assert "can only add" in error_of(main, "resume=run", "stages=[joint]")
    main(["resume=run", "stages=[edge,color]"])
    assert load_model("run").trained == {"edge", "color"}
    assert OmegaConf.load("run/config.yaml").model.widths == [8, 8, 16, 16]
    Path("run/edge/latest.ckpt").write_bytes(b"PK")
    assert "latest.ckpt is damaged" in error_of(main, "resume=run")


def test_a_sweep_logs_each_job_to_its_own_offline_run(tmp_path):
    done = command("-m", *QUICK, "seed=1,2", "hydra.sweep.dir=sweep", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    logs = sorted(tmp_path.glob("sweep/*/wandb/offline-run-*/*.wandb"))
    assert len({log.name for log in logs}) == 2
    for log in logs:
        assert b"edge/focal" in log.read_bytes()
        assert b"edge/val_f1" in log.read_bytes()


def test_a_sweep_refuses_several_devices_a_job(main, capsys):
    with pytest.raises(SystemExit):
        main(["-m", *QUICK, "trainer.devices=2"])
    assert "-m needs trainer.devices=1" in capsys.readouterr().err


@pytest.mark.slow
def test_two_processes_train_as_one_with_a_double_batch(tmp_path):
    # The focal loss is a plain mean, so splitting a batch over ranks does not change it.
    shared = [*QUICK, "logger=disabled", "trainer.precision=fp32", "data.split=[2,1,0]"]
    for devices, batch in ((1, 4), (2, 2)):
        sizes = [f"trainer.devices={devices}", f"stage.edge.batch_size={batch}"]
        done = command(*shared, *sizes, f"hydra.run.dir={devices}", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    one, two = (read_checkpoint(tmp_path / n / "edge/latest.ckpt")["state_dict"] for n in "12")
    for key in ("model.edge.output.weight", "discriminator.output.weight"):
        assert (one[key] - two[key]).abs().mean() < 2e-6
    one, two = (json.loads((tmp_path / n / "scores.json").read_text()) for n in "12")
    assert two == pytest.approx(one, abs=1e-3)


@pytest.mark.slow
def test_two_processes_run_every_stage(tmp_path):
    overrides = ["experiment=smoke", "trainer=cpu", "trainer.devices=2", "hydra.run.dir=run"]
    done = command(*overrides, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert read_checkpoint(tmp_path / "run/joint/latest.ckpt")["global_step"] == 8
    assert len(list(tmp_path.rglob("*.wandb"))) == 1


@pytest.mark.slow
@pytest.mark.parametrize("override", ["data.workers=1", "trainer.devices=2"])
def test_sigterm_to_the_whole_job_ends_it_resumably(tmp_path, override):
    settings = [override, "trainer.max_steps=100000", "trainer.save_every=5", "hydra.run.dir=run"]
    job = subprocess.Popen([SCRIPT, *QUICK, *settings], cwd=tmp_path, start_new_session=True)
    latest, deadline = tmp_path / "run/edge/latest.ckpt", time.monotonic() + 300
    while not latest.exists() and job.poll() is None and time.monotonic() < deadline:
        time.sleep(0.1)
    os.killpg(job.pid, signal.SIGTERM)
    assert job.wait(timeout=120) == 143
    steps = read_checkpoint(latest)["global_step"] + 2
    done = command("resume=run", f"trainer.max_steps={steps}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert read_checkpoint(latest)["global_step"] == steps
