"""One W&B run for each job. Nothing is sent unless the mode is online."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from picec.errors import InputError, describe
from picec.experiments.records import WANDB_ID, Run
from picec.experiments.tables import Rows, grid
from picec.io.atomic import write_text


@dataclass
class LoggerSettings:
    mode: str = "offline"
    """W&B's mode: offline, online or disabled. The job's folder gets the same in any mode."""
    project: str = "picec"
    entity: str | None = None

    def __post_init__(self) -> None:
        if self.mode not in ("offline", "online", "disabled"):
            raise InputError(f"logger.mode is offline, online or disabled, not {self.mode}")


def _commit() -> str | None:
    """Of this package's checkout. W&B itself records that of the working folder."""
    root = Path(__file__).parents[2]
    if not ((root / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()


@contextmanager
def tracker(settings: LoggerSettings, run: Run) -> Iterator[Any]:
    """The W&B run, or None. Its id is kept in the folder, so a resumed job continues it."""
    if settings.mode == "disabled":
        yield None
        return
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    if not (identity := run.folder / WANDB_ID).exists():
        write_text(identity, uuid.uuid4().hex[:12])
    try:
        tracked = wandb.init(
            name=f"{run.sweep}/{run.folder.name}" if run.sweep else run.folder.name,
            group=run.sweep,
            dir=run.folder,
            id=identity.read_text().strip(),
            project=settings.project,
            entity=settings.entity,
            mode="online" if settings.mode == "online" else "offline",
            resume="allow",
            config=run.config | {"commit": _commit(), "version": version("picec")},
            allow_val_change=True,
            settings=wandb.Settings(quiet=True, silent=settings.mode == "offline", console="off"),
        )
    except wandb.Error as error:
        raise InputError(f"W&B: {describe(error)}") from error
    exit_code = 1
    try:
        yield tracked
        exit_code = 0
    finally:
        tracked.finish(exit_code)


def log_pictures(tracked: Any, paths: Mapping[str, Path]) -> None:
    import wandb

    tracked.log({name: wandb.Image(str(path)) for name, path in paths.items()})


def log_results(tracked: Any, rows: Rows, scores: dict[str, float], folder: Path) -> None:
    """A comparison's table, its headline scores, and the pictures in its folder's `figures`."""
    import wandb

    columns, *cells = grid(rows)
    table = wandb.Table(columns, cells, allow_mixed_types=True)
    tracked.log({"results": table, **scores})
    log_pictures(tracked, {path.stem: path for path in (folder / "figures").glob("*.png")})
