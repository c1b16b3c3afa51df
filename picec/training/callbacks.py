"""What a stage reports as it goes: progress lines, its pace, pictures and curves."""

import csv
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from picec.experiments.charts import Chart, write_charts
from picec.experiments.wandb_run import log_pictures
from picec.io.image_grid import write_sheet
from picec.training.module import TrainingModule, warn_on_error

log = logging.getLogger(__name__)


class Progress(Callback):
    """Plain lines, which read as well in a cluster's log as at a terminal."""

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.steps, self.waited, self.worked, self.mark = 0, 0.0, 0.0, time.perf_counter()

    def _lap(self) -> float:
        before, self.mark = self.mark, time.perf_counter()
        return self.mark - before

    def on_train_batch_start(self, *_: Any, **__: Any) -> None:
        self.waited += self._lap()

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any
    ) -> None:
        assert isinstance(pl_module, TrainingModule)
        self.steps, self.worked = self.steps + 1, self.worked + self._lap()
        seconds = self.worked + self.waited
        images = pl_module.settings.batch_size * pl_module.micro_batches * trainer.world_size
        pace = {
            "images_per_second": self.steps * images / seconds,
            "data_wait": self.waited / seconds,
        }
        pl_module.log_dict({f"{pl_module.name}/{name}": value for name, value in pace.items()})
        if trainer.global_step % trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            _report(trainer, f"step {trainer.global_step}/{trainer.max_steps}:", validation=False)
            self.on_train_start(trainer, pl_module)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        _report(trainer, "before training:" if trainer.sanity_checking else "validation:", True)
        self.mark = time.perf_counter()


def _report(trainer: Trainer, heading: str, validation: bool) -> None:
    values = [
        f"{name.partition('/')[2].removeprefix('val_')} {value:.4g}"
        for name, value in trainer.callback_metrics.items()
        if ("/val_" in name) == validation
    ]
    if trainer.is_global_zero:
        log.info("%s %s %s", trainer.lightning_module.name, heading, ", ".join(values))


class Pictures(Callback):
    """At each validation, the first batch as panels and the curves so far."""

    def __init__(self, folder: Path, wandb_run: Any) -> None:
        self.folder, self.wandb_run = folder, wandb_run

    def on_validation_batch_start(
        self,
        trainer: Trainer,
        pl_module: LightningModule,
        batch: Any,
        batch_idx: int,
        *_: Any,
        **__: Any,
    ) -> None:
        assert isinstance(pl_module, TrainingModule)
        if batch_idx or not trainer.is_global_zero:
            return
        with warn_on_error("drawing the panels"):
            if rows := pl_module.panels(batch):
                write_sheet(rows, path := self.folder / "panels" / f"{trainer.global_step:06}.png")
                if self.wandb_run:
                    log_pictures(self.wandb_run, {f"{pl_module.name}/panels": path})

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and not trainer.sanity_checking:
            with warn_on_error("drawing the curves"):
                trainer.loggers[0].save()
                write_curves(self.folder)


def logged_rows(folder: Path) -> Iterator[dict[str, float]]:
    """A stage's CSV logs, from its first start to its last restart."""
    for path in sorted(folder.glob("version_*/metrics.csv"), key=lambda p: (len(str(p)), p)):
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                if None not in row.values():  # else a kill cut it short
                    yield {name: float(value) for name, value in row.items() if value}


def write_curves(folder: Path) -> None:
    curves: dict[str, dict[float, float]] = defaultdict(dict)
    for row in logged_rows(folder):
        for name in filter(lambda name: "/" in name, row):
            curves[name][row["step"]] = row[name]
    charts = [
        Chart("step", name, {name: (sorted(points), [points[at] for at in sorted(points)])})
        for name, points in curves.items()
    ]
    if charts:
        write_charts(charts, folder / "curves.png")
