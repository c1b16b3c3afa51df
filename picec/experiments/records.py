"""What a job knows of its circumstances, and the scores that it leaves in its folder."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from picec.io.atomic import write_text

SCORES = "scores.json"
WANDB_ID = "wandb-id.txt"


@dataclass
class Run:
    folder: Path
    overrides: list[str] = field(default_factory=list)
    sweep: str | None = None
    """The name of the sweep that it belongs to."""
    config: dict[str, Any] = field(default_factory=dict)
    """The resolved settings, for the record."""


def as_list(value: Any) -> list[Any]:
    """So that a sweep can say `key=a,b` where a single run says `key=[a,b]`."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def is_first_rank() -> bool:
    """Lightning starts the other ranks by running the command again, and `srun` by itself."""
    names = ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")
    return all(os.environ.get(name, "0") == "0" for name in names)


def srun_step() -> str | None:
    """A name that the ranks share, if `srun` started several. Its shells run on a terminal."""
    if os.environ.get("SLURM_STEP_NUM_TASKS", "1") == "1" or "SLURM_PTY_PORT" in os.environ:
        return None
    return f"slurm-{os.environ.get('SLURM_JOB_ID')}-{os.environ.get('SLURM_STEP_ID')}"


def read_scores(folder: Path) -> dict[str, float]:
    return json.loads((folder / SCORES).read_bytes()) if (folder / SCORES).exists() else {}


def write_scores(scores: dict[str, float], folder: Path) -> None:
    write_text(folder / SCORES, json.dumps(scores, indent=2))
