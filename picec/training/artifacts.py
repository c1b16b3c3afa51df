"""What surrounds the stages of any training run: its W&B run, its scores and its weight file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from picec.data.datamodule import UNREADABLE
from picec.experiments.records import Run, is_first_rank, read_scores, write_scores
from picec.experiments.wandb_run import LoggerSettings, tracker
from picec.networks.weights import RUN_WEIGHTS

log = logging.getLogger(__name__)


@contextmanager
def training_run(run: Run, settings: LoggerSettings) -> Iterator[Any]:
    """Gives the W&B run or None. At the end, the weight file becomes its artifact."""
    first = is_first_rank()
    for leftover in run.folder.glob("*/.*.partial") if first else []:  # of a kill in mid-write
        leftover.unlink(missing_ok=True)
    with tracker(settings, run) if first else nullcontext() as tracked:
        yield tracked
        if first and (listing := run.folder / UNREADABLE).exists():
            count = len(set(listing.read_bytes().splitlines()))
            log.warning("%d photo(s) could not be read; %s lists them", count, listing)
            write_scores(read_scores(run.folder) | {"unreadable_photos": count}, run.folder)
        if tracked:
            tracked.summary.update(read_scores(run.folder))
            tracked.log_artifact(run.folder / RUN_WEIGHTS, f"weights-{tracked.id}", "model")
    if first:
        log.info("weights: %s", run.folder / RUN_WEIGHTS)
