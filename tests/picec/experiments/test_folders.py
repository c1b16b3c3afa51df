"""No app writes over another run."""

from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from lrtc.benchmark import app as benchmark_app
from lrtc.training import app as tensor_training_app
from picec.evaluation import app as evaluation_app
from picec.experiments import folders
from picec.experiments.hydra_app import launch
from picec.training import app as training_app
from picec.training.resume import begin_job

APPS = {
    "evaluate": (evaluation_app, "experiment=smoke", "methods=telea", "limit=1"),
    "benchmark": (benchmark_app, "data.bands=2", "methods=spline"),
    "train": (training_app, "experiment=smoke"),
    "lrtc-train": (tensor_training_app, "experiment=smoke"),
}
EXPORT = ["experiment=smoke", "methods=[]", "export=true", "limit=1", "logger=disabled"]


def contents(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def begin(hydra_main):
    """`picec-train` up to the point at which it would train. Gives the run."""
    runs = []

    class App:
        @staticmethod
        def main():
            def job(config, run):
                runs.append(begin_job(config, run, training_app.TrainConfig)[1])

            launch(training_app.CONF / "train.yaml", job)

    return lambda arguments: hydra_main(App)(["experiment=smoke", *arguments]) or runs[-1]


@pytest.mark.parametrize("name", APPS)
@pytest.mark.parametrize("kept", ["config.yaml", "weights.safetensors", "multirun.yaml"])
def test_a_folder_with_any_trace_of_a_run_is_refused(hydra_main, error_of, name, kept):
    Path("run").mkdir()
    Path("run", kept).write_text("seed: 3")
    app, *arguments = APPS[name]
    assert "another hydra.run.dir" in error_of(hydra_main(app), *arguments, "hydra.run.dir=run")
    assert contents("run") == {Path("run", kept): b"seed: 3"}


def test_a_folder_stays_free_after_a_mistake_and_beside_a_users_files(hydra_main, error_of):
    Path("run").mkdir()
    Path("run/job.sh").touch()
    evaluate, arguments = hydra_main(evaluation_app), [*EXPORT, "hydra.run.dir=run"]
    assert "gone" in error_of(evaluate, *arguments, "data.root=gone")
    evaluate(arguments)
    first = contents("run")
    assert "already holds a run" in error_of(evaluate, *arguments)
    assert contents("run") == first


def test_a_running_job_cannot_be_resumed(begin, error_of, monkeypatch):
    begin(["hydra.run.dir=run"])
    monkeypatch.setattr(folders, "PATIENCE", 0)
    with FileLock("run/.lock"):
        assert "another job is running" in error_of(begin, "resume=run")


def test_the_ranks_of_an_srun_share_a_folder(begin, monkeypatch):
    for name, value in {"JOB_ID": "77", "STEP_ID": "2", "STEP_NUM_TASKS": "3"}.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    for rank, written in (("1", False), ("0", True), ("2", True)):
        monkeypatch.setenv("SLURM_PROCID", rank)
        assert begin([]).folder == Path("outputs/train/slurm-77-2").absolute()
        assert Path("outputs/train/slurm-77-2/config.yaml").exists() == written


def test_a_requeued_job_comes_back_to_its_own_folder_only(begin, error_of, monkeypatch):
    begin(["hydra.run.dir=run"])
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    assert begin(["hydra.run.dir=run"]).folder.name == "run"
    assert "already holds a run" in error_of(begin, "hydra.run.dir=run", "seed=1")


@pytest.mark.slow
def test_a_sweep_goes_on_only_under_the_same_command(tmp_path, command):
    np.save(tmp_path / "cube.npy", np.random.default_rng(0).random((12, 12, 4)))
    sweep = ["lrtc-benchmark", "-m", "data.paths=cube.npy", "methods=tctv", "logger=disabled"]
    sweep += ["hydra.sweep.dir=sweep"]
    command(*sweep, "solver.iterations=0", status=1)  # a mistake leaves the folder free
    command(*sweep, "solver.iterations=1,30")
    first = contents(tmp_path / "sweep")
    assert "already holds" in command(*sweep, "solver.iterations=2", status=1).stderr
    assert "already holds" in command(*sweep[:1], "hydra.run.dir=sweep/0", status=1).stderr
    assert contents(tmp_path / "sweep") == first

    (tmp_path / "sweep/1/scores.json").unlink()
    command(*sweep, "solver.iterations=1,30")
    kept, redone = (tmp_path / "sweep" / job / "results.csv" for job in "01")
    assert kept.read_bytes() == first[kept]
    assert redone.read_bytes() != first[redone]  # in its seconds
    assert (tmp_path / "sweep/sweep.tex").read_bytes() == first[tmp_path / "sweep/sweep.tex"]
