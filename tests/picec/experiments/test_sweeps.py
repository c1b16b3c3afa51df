import csv
import json
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from omegaconf import OmegaConf
from wandb.proto.wandb_internal_pb2 import Record

from picec.experiments.hydra_app import CONF, launch
from picec.experiments.records import Run, write_scores
from picec.experiments.sweeps import SweepTable, _work, run_in_sweep

QUICK = ["experiment=smoke", "data.size=32", "trainer=cpu", "stages=[edge]"]
BLOCK, FILE_HEADER, CHUNK_HEADER = 32768, 7, 7


def wandb_records(path):
    """A run's log is in LevelDB's format: chunks within blocks, of which the last ends a record."""
    content, at, pending = path.read_bytes(), FILE_HEADER, b""
    while at + CHUNK_HEADER <= len(content):
        if (room := BLOCK - at % BLOCK) < CHUNK_HEADER:
            at += room
            continue
        length, kind = int.from_bytes(content[at + 4 : at + 6], "little"), content[at + 6]
        at += CHUNK_HEADER + length
        pending += content[at - length : at]
        if kind in (1, 4):
            yield Record.FromString(pending)
            pending = b""


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_sweeps_tables_have_the_best_in_bold_a_mean_and_the_failures(tmp_path):
    scores = [{"a/PSNR": 20.0, "a/val_l1": 1.0}, {"a/PSNR": 30.0, "a/val_l1": 2.0}, {}]
    for job, values in enumerate(scores):
        status = {"overrides": ["x=1", f"seed={job}"], "status": "done" if values else "failed"}
        write_scores(values, tmp_path / str(job))
        (tmp_path / f"{job}/status.json").write_text(json.dumps(status))
    with pytest.raises(SystemExit, match="1"):
        SweepTable().on_multirun_end(OmegaConf.create({"hydra": {"sweep": {"dir": str(tmp_path)}}}))
    assert (tmp_path / "sweep.tex").read_text().splitlines()[4:9] == [
        r"seed=0 & 20 & \textbf{1} \\",
        r"seed=1 & \textbf{30} & 2 \\",
        r"seed=2 &  &  \\",
        r"\midrule",
        r"Mean & 25 & 1.5 \\",
    ]


@pytest.mark.parametrize(("code", "status"), [(0, "done"), (3, "failed: exit status 3")])
def test_a_job_that_ends_without_a_word_is_judged_by_its_exit(tmp_path, monkeypatch, code, status):
    process = SimpleNamespace(wait=lambda: code)
    monkeypatch.setattr("picec.experiments.sweeps.apart", lambda *_: nullcontext(process))
    runtime = {"sweep": {"dir": "."}, "runtime": {"output_dir": str(tmp_path)}, "job_logging": {}}
    runtime |= {"overrides": {"task": []}, "launcher": {"_target_": "Basic"}}
    run_in_sweep(print, OmegaConf.create({"device": "cpu"}), OmegaConf.create(runtime))
    assert json.loads((tmp_path / "status.json").read_text())["status"] == status


def _out_of_memory(config, run):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.\nSee the docs")


def test_a_full_gpu_gets_one_line_in_an_app_and_in_a_sweep(hydra_main, error_of):
    app = SimpleNamespace(main=lambda: launch(CONF / "train.yaml", _out_of_memory))
    line = error_of(hydra_main(app))
    assert "GPU" in line
    assert error_of(lambda _: _work(_out_of_memory, {}, Run(Path()), {"root": None})) == line
    status = json.loads(Path("status.json").read_text())["status"]
    assert status == line.replace("error", "failed", 1)


@pytest.mark.slow
def test_each_job_has_one_wandb_run_that_a_resume_continues(tmp_path, command):
    command("picec-train", "-m", *QUICK, "seed=1,2", "hydra.sweep.dir=sweep")
    command("picec-train", "resume=sweep/1", "trainer.max_steps=12")
    first, second, resumed = (
        list(wandb_records(path)) for path in sorted(tmp_path.glob("sweep/*/wandb/off*/*.wandb"))
    )
    runs = [next(r.run for r in log if r.HasField("run")) for log in (first, second, resumed)]
    assert runs[0].run_id != runs[1].run_id == runs[2].run_id
    assert [run.run_group for run in runs[:2]] == ["sweep"] * 2
    config = {item.key: json.loads(item.value_json) for item in runs[1].config.update}
    assert (config["seed"], config["stage"]["edge"]["steps"]) == (2, 8)
    assert "commit" in config
    logged = {item.key or item.nested_key[0] for record in second for item in record.history.item}
    wanted = ("focal", "matching", "adversarial", "discriminator", "images_per_second", "panels")
    assert {f"edge/{name}" for name in (*wanted, "val_precision", "val_recall")} <= logged
    [artifact] = (record.artifact for record in second if record.HasField("artifact"))
    assert [entry.path for entry in artifact.manifest.contents] == ["weights.safetensors"]


@pytest.mark.slow
def test_a_failed_job_does_not_end_a_parallel_sweep(tmp_path, command):
    sweep = ["-m", "launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=sweep"]
    jobs = ["stage.edge.crop=33,32", "logger=disabled", "trainer.devices=2"]
    command("picec-train", *sweep, *QUICK, *jobs, status=1)
    failed, done = rows_of(tmp_path / "sweep/sweep.csv")
    assert "data.size is only 32" in failed["status"]
    assert (done["overrides"], done["status"]) == ("stage.edge.crop=32", "done")
    assert 0 <= float(done["edge/val_f1"]) <= 1
