"""A folder holds one run: no job writes over another's, finished or running."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from picec.errors import InputError
from picec.experiments.records import SCORES, WANDB_ID

SAVED_CONFIG = "config.yaml"
SWEEP_CONFIG = "multirun.yaml"
RESULTS = (SCORES, "weights.safetensors", "*/*.ckpt", "results.csv", "originals")
"""What shows a run even when its config is gone."""
PATIENCE = 10
"""Seconds to wait for the lock, which a killed job's loader workers keep for up to five."""


def has_results(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in RESULTS)


def holds_run(folder: Path) -> bool:
    return (folder / SAVED_CONFIG).exists() or has_results(folder)


def was_requeued() -> bool:
    return os.environ.get("SLURM_RESTART_COUNT", "0") != "0"


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Keep other jobs out. One that fails before it has any result leaves the folder free."""
    with ExitStack() as stack:
        try:
            with suppress(NotImplementedError):  # some cluster file systems have no locks
                stack.enter_context(FileLock(folder / ".lock", timeout=PATIENCE))
        except Timeout:
            raise InputError(f"another job is running in {folder}") from None
        before = set(folder.iterdir())
        try:
            yield
        except BaseException:
            made = {path for path in set(folder.iterdir()) - before if path.suffix != ".log"}
            records = made & {folder / SAVED_CONFIG, folder / WANDB_ID}
            if made - records <= {folder / "wandb"}:
                for path in records:
                    path.unlink()
            raise
