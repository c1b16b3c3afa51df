"""Training across processes: ranks, signals and kills."""

import os
import random
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch

from picec.experiments.records import read_scores
from picec.networks.weights import load_model, read_checkpoint
from picec.training.settings import STAGE_NAMES

pytestmark = pytest.mark.slow

SMALL = ["experiment=smoke", "data.size=32", "trainer=cpu", "logger=disabled"]
QUICK = [*SMALL, "stages=[edge]"]
SAVING_RANKS = """
import torch
from picec.training.app import main
from picec.training.module import TrainingModule

def save(self):
    weights = {name: value.detach() for name, value in self.named_parameters()}
    torch.save(weights, f"{self.name}-{self.global_rank}.pt")

TrainingModule.on_train_end = save
main()
"""


def wait_for(condition, job):
    deadline = time.monotonic() + 300
    while not condition():
        assert job.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_same_weights(first, second):
    states = (load_model(run).state_dict() for run in (first, second))
    torch.testing.assert_close(*states, rtol=0, atol=0)


def test_two_processes_train_as_one_with_a_double_batch(tmp_path, command):
    # The focal loss is a plain mean, so splitting a batch over ranks does not change it.
    # Three validation photos do not split evenly, so none may count twice.
    common = [*QUICK, "trainer.precision=fp32", "data.split=[2,1,0]", "data.split_by=shuffle"]
    for devices, batch in ((1, 4), (2, 2)):
        sizes = [f"trainer.devices={devices}", f"stage.edge.batch_size={batch}"]
        command("picec-train", *common, *sizes, f"hydra.run.dir={devices}")
    one, two = (read_checkpoint(tmp_path / n / "edge/latest.ckpt")["state_dict"] for n in "12")
    for key in ("model.edge.output.weight", "discriminator.output.weight"):
        assert (one[key] - two[key]).abs().mean() < 2e-6
    assert read_scores(tmp_path / "2") == pytest.approx(read_scores(tmp_path / "1"), abs=1e-3)


def test_the_tasks_of_srun_are_the_ranks_of_one_run(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    step = {"JOB_ID": 7, "STEP_ID": 0, "NTASKS": 2, "STEP_NUM_TASKS": 2, "STEP_NUM_NODES": 2}
    settings = ["trainer.num_nodes=2", "trainer.accumulate_grad_batches=2", "trainer.max_steps=3"]
    settings += ["stage.edge.adversary.balanced=true", "data.reuse=2"]
    (tmp_path / "train.py").write_text(SAVING_RANKS)
    tasks = []
    for rank in (0, 1):
        slurm = step | {"PROCID": rank, "NODEID": rank, "LOCALID": 0}
        variables = {f"SLURM_{name}": str(value) for name, value in slurm.items()}
        variables |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
        arguments = [sys.executable, "train.py", *QUICK, *settings]
        tasks.append(subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | variables))
    try:
        assert [task.wait(timeout=600) for task in tasks] == [0, 0]
    finally:
        for task in tasks:
            task.kill()
    first, second = (torch.load(tmp_path / f"edge-{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    [run] = (tmp_path / "outputs/train").iterdir()
    assert load_model(run).trained == {"edge"}


def test_ranks_end_every_stage_with_equal_weights(tmp_path):
    (tmp_path / "train.py").write_text(SAVING_RANKS)
    settings = [*SMALL[:3], "trainer.devices=2", "trainer.max_steps=4", "hydra.run.dir=run"]
    subprocess.run([sys.executable, "train.py", *settings], cwd=tmp_path, check=True, timeout=600)
    for name in STAGE_NAMES:
        first, second = (torch.load(tmp_path / f"{name}-{rank}.pt") for rank in (0, 1))
        torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert_same_weights(tmp_path / "run", tmp_path / "run/joint/latest.ckpt")
    assert len(list(tmp_path.rglob("*.wandb"))) == 1


@pytest.mark.parametrize(
    ("override", "number"),
    [
        ("data.workers=1", signal.SIGTERM),
        ("trainer.devices=2", signal.SIGTERM),
        ("trainer.devices=2", signal.SIGINT),
    ],
)
def test_a_signal_to_the_whole_job_ends_it_resumably(tmp_path, script, command, override, number):
    settings = [override, "trainer.max_steps=100000", "trainer.save_every=5", "hydra.run.dir=run"]
    arguments = [script("picec-train"), *QUICK, *settings]
    job = subprocess.Popen(arguments, cwd=tmp_path, start_new_session=True)
    latest = tmp_path / "run/edge/latest.ckpt"
    wait_for(latest.exists, job)
    os.killpg(job.pid, number)
    assert job.wait(timeout=120) == 128 + number
    steps = read_checkpoint(latest)["global_step"] + 2
    command("picec-train", "resume=run", f"trainer.max_steps={steps}", "trainer.devices=1")
    assert read_checkpoint(latest)["global_step"] == steps


def test_a_run_that_is_killed_twenty_times_ends_with_the_same_bits(tmp_path, script, command):
    settings = [*SMALL, "trainer.max_steps=30", "trainer.save_every=1"]
    command("picec-train", *settings, "hydra.run.dir=whole")

    def progress():
        return [path.stat().st_mtime_ns for path in tmp_path.glob("killed/*/latest.ckpt")]

    rng, arguments = random.Random(0), [*settings, "hydra.run.dir=killed"]
    for _ in range(20):
        before = progress()
        job = subprocess.Popen([script("picec-train"), *arguments], cwd=tmp_path)
        wait_for(lambda before=before: progress() != before, job)
        time.sleep(rng.uniform(0, 0.1))
        job.kill()
        assert job.wait() == -signal.SIGKILL
        arguments = ["resume=killed"]
    command("picec-train", *arguments)
    assert_same_weights(tmp_path / "killed", tmp_path / "whole")
    assert not list(tmp_path.rglob("*.partial"))


def test_edge_and_colour_side_by_side_give_the_same_bits(tmp_path, command):
    for wanted in ("true", "false"):
        settings = [f"trainer.side_by_side={wanted}", f"hydra.run.dir=run-{wanted}"]
        command("picec-train", *SMALL, "trainer.max_steps=3", *settings)
    assert_same_weights(tmp_path / "run-true", tmp_path / "run-false")
