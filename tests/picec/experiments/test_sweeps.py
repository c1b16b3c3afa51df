import csv
import json
import threading
import time

import pytest
from wandb.proto.wandb_internal_pb2 import Record

from picec import InputError
from picec.experiments.gpus import VISIBLE, claimed_gpus
from picec.experiments.tables import latex, markdown, write_csv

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


def test_jobs_never_share_a_gpu(monkeypatch):
    monkeypatch.setenv(VISIBLE, "test-a,test-b")
    running, seen = [], []

    def job():
        with claimed_gpus(1) as variables:
            running.append(variables[VISIBLE])
            seen.append(sorted(running))
            time.sleep(0.2)
            running.remove(variables[VISIBLE])

    jobs = [threading.Thread(target=job) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, jobs))
    assert len(seen) == 4
    assert max(seen, key=len) == ["test-a", "test-b"]
    assert all(len(set(gpus)) == len(gpus) for gpus in seen)
    with pytest.raises(InputError, match="needs 3 GPUs"), claimed_gpus(3):
        pass


def test_names_stay_text_in_every_table(tmp_path):
    rows = [{"name": "=a|b_%<i>", "score": -1.5}]
    write_csv(rows, tmp_path / "table.csv")
    assert rows_of(tmp_path / "table.csv") == [{"name": "'=a|b_%<i>", "score": "-1.5"}]
    assert r"| =a\|b\_%\<i\> | -1.5 |" in markdown(rows)
    assert r"=a\textbar{}b\_\%\textless{}i\textgreater{} & -1.5" in latex(rows)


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
    assert "multiples of 16" in failed["status"]
    assert (done["overrides"], done["status"]) == ("stage.edge.crop=32", "done")
    assert 0 <= float(done["edge/val_f1"]) <= 1
