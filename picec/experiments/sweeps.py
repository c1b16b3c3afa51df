"""`-m`: each job in a process of its own on free GPUs, and one table at the end."""

import json
import logging.config
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from hydra.conf import HydraConf
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from picec.errors import InputError, describe, one_line_errors
from picec.experiments.folders import SAVED_CONFIG, SWEEP_CONFIG, holds_run
from picec.experiments.gpus import claimed_gpus
from picec.experiments.records import Run, read_scores
from picec.experiments.tables import Rows, grid, latex, markdown, marking_best, write_table
from picec.experiments.worker import apart
from picec.io.atomic import write_text

Job = Callable[[DictConfig, Run], None]

STATUS = "status.json"
RUNNING, DONE = "running", "done"


def run_in_sweep(job: Job, config: DictConfig, runtime: HydraConf) -> None:
    """Whatever becomes of the job is noted in its folder, and the sweep goes on."""
    sweep = Path(runtime.sweep.dir).resolve().name
    run = Run(Path(runtime.runtime.output_dir), list(runtime.overrides.task), sweep)
    _note(run, RUNNING)
    logs = OmegaConf.to_container(runtime.job_logging, resolve=True)
    work = partial(_work, job, OmegaConf.to_container(config, resolve=True), run, logs)
    on_cpu = "cpu" in (OmegaConf.select(config, key) for key in ("trainer.accelerator", "device"))
    # Slurm hands out the GPUs itself, and numbers each job's from zero.
    allotted = "SlurmLauncher" in runtime.launcher._target_
    count = 0 if on_cpu or allotted else OmegaConf.select(config, "trainer.devices", default=1)
    handler = signal.getsignal(signal.SIGTERM)
    if handler == signal.SIG_DFL:  # which would leave the job running alone
        signal.signal(signal.SIGTERM, lambda number, _: _stop(number))
    try:
        with claimed_gpus(count) as variables, apart(work, variables) as process:
            code = process.wait()
    except InputError as error:
        _note(run, f"failed: {error}")
        return
    finally:
        signal.signal(signal.SIGTERM, handler)
    if allotted and code in (128 + signal.SIGTERM, -signal.SIGTERM):
        _stop(signal.SIGTERM)  # preempted: with a result, the sweep would not wait for the requeue
    if code == 0 or _status(run.folder)["status"] == RUNNING:
        _note(run, f"failed: exit status {code}" if code else DONE)


def _stop(number: int) -> None:
    raise SystemExit(128 + number)


def _work(job: Job, config: Any, run: Run, logs: Any) -> None:
    if logs["root"] is not None:
        logging.config.dictConfig(logs)
    with one_line_errors():
        try:
            job(OmegaConf.create(config), run)
        except Exception as error:
            _note(run, f"failed: {describe(error) or type(error).__name__}")
            raise


def _note(run: Run, status: str) -> None:
    write_text(run.folder / STATUS, json.dumps({"overrides": run.overrides, "status": status}))


def _status(folder: Path) -> dict[str, Any]:
    return json.loads((folder / STATUS).read_bytes())


def _command(config: Any) -> tuple[str, set[str]]:
    overrides = config.hydra.overrides.task
    return config.hydra.job.name, {text for text in overrides if not text.startswith("launcher=")}


def _refuse_taken(folder: Path, config: DictConfig) -> None:
    """Only the same command goes on in the folder of a sweep that got anywhere."""
    earlier = folder / SWEEP_CONFIG
    if earlier.exists() and _command(OmegaConf.load(earlier)) == _command(config):
        return
    if holds_run(folder) or (earlier.exists() and any(folder.rglob(SAVED_CONFIG))):
        raise InputError(f"{folder} already holds other runs; choose another hydra.sweep.dir")
    for stale in folder.glob(f"*/{STATUS}") if earlier.exists() else []:
        stale.unlink()


def _latex(rows: Rows) -> str:
    """The jobs and their mean, with the best of each score in bold."""
    table = {row["job"]: {"Job": row["overrides"] or row["job"]} for row in rows}
    mean = {"Job": "Mean"}
    for score in (name for name in grid(rows)[0] if name not in ("job", "overrides", "status")):
        values = {row["job"]: row[score] for row in rows if score in row}
        for job, cell in marking_best(score, values, ".4g").items():
            table[job][score] = cell
        mean[score] = f"{fmean(values.values()):.4g}"
    return latex([*table.values(), mean], footer=True)


class SweepTable(Callback):
    """Named in `conf/common.yaml`. The exit status says whether every job succeeded."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        with one_line_errors():  # Hydra would turn an error here into a warning
            if OmegaConf.select(config, "trainer.num_nodes", default=1) > 1:
                raise InputError("a sweep's job has one node; start a run on several with srun")
            _refuse_taken(Path(config.hydra.sweep.dir), config)

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        paths = (path.parent for path in folder.rglob(STATUS))
        jobs = {job: _status(job) for job in sorted(paths, key=lambda p: (len(str(p)), p))}
        common = set.intersection(*(set(job["overrides"]) for job in jobs.values()))
        rows = [
            {
                "job": str(path.relative_to(folder)),
                "overrides": " ".join(text for text in job["overrides"] if text not in common),
                "status": job["status"],
            }
            | read_scores(path)
            for path, job in jobs.items()
        ]
        write_table(rows, folder / "sweep")
        write_text(folder / "sweep.tex", _latex(rows))
        print(f"\n{markdown(rows)}\nwritten to {folder / 'sweep.md'}, .csv and .tex")
        if any(job["status"] != DONE for job in jobs.values()):
            raise SystemExit(1)
