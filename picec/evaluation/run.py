"""One job of `picec-evaluate`."""

import logging
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from picec.errors import InputError, describe
from picec.evaluation import cases, report
from picec.evaluation.layout import ORIGINALS, result_path
from picec.evaluation.methods import Model, Outputs, build_methods
from picec.evaluation.scoring import Scorer, fid
from picec.evaluation.settings import Evaluation
from picec.experiments.records import Run, write_scores
from picec.experiments.tables import write_csv
from picec.experiments.wandb_run import log_results, tracker
from picec.io.image_grid import with_hole, write_sheet
from picec.io.picture import Picture
from picec.io.writing import write_picture
from picec.metrics.inception import FEATURES
from picec.utils.device import pick_device

log = logging.getLogger(__name__)

SHEET_ROWS = 10


@torch.no_grad()
def evaluate(settings: Evaluation, run: Run) -> report.Summary:
    """Write tables, curves and pictures into the run's folder."""
    conditions = cases.conditions(settings.masks, settings.data.size, settings.seed)
    sources, comparison = cases.sources(settings), _Comparison(settings, run.folder)
    with tracker(settings.logger, run) as tracked:
        unreadable = []
        for number, (path, which) in enumerate(tqdm(sources, unit="picture", disable=None)):
            try:
                truth = cases.picture(path, which, settings)
            except (InputError, OSError) as error:
                log.warning("leaving out an unreadable photo: %s", describe(error))
                unreadable.append(path)
                continue
            row = number // max(len(sources) // SHEET_ROWS, 1)
            comparison.add(
                truth, path, [cases.case(truth, number, each, settings) for each in conditions], row
            )
        if len(unreadable) == len(sources):
            raise InputError(f"none of the photos, such as {unreadable[0]}, can be read")
        if not comparison.methods:
            log.info("the cases are in %s", run.folder / "cases")
            return {}

        summary = report.summarise(comparison.rows) | comparison.distances()
        models = {
            name: each for name, each in comparison.methods.items() if isinstance(each, Model)
        }
        notes = _notes(settings, models, len(sources) - len(unreadable), len(set(unreadable)))
        log.info("%s\nwritten to %s", report.write_report(summary, notes, run.folder), run.folder)
        report.write_curves(summary, conditions, run.folder / "figures")
        write_sheet(list(comparison.sheet.values()), run.folder / "figures" / "sheet.png")
        write_csv(comparison.rows, run.folder / "pictures.csv")
        headline = {
            f"{name}/{score}": fmean(cells[each.name, name].mean for each in conditions)
            for name in dict.fromkeys([next(iter(comparison.methods)), *models])
            for score, cells in summary.items()
            if (conditions[0].name, name) in cells
        }
        write_scores(headline, run.folder)
        if tracked:
            log_results(tracked, report.long_rows(summary), headline, run.folder)
    return summary


class _Comparison:
    """Runs every method on each case, and keeps what the report needs."""

    def __init__(self, settings: Evaluation, folder: Path) -> None:
        self.settings, self.folder = settings, folder
        self.methods = build_methods(settings)
        self.scorer = Scorer(settings, pick_device(settings.device)) if self.methods else None
        self.rows: list[dict[str, Any]] = []
        self.sheet: dict[int, dict[str, np.ndarray]] = {}
        self.real: list[Tensor] = []
        self.fake: dict[tuple[str, str], list[Tensor]] = defaultdict(list)

    def add(
        self, truth: np.ndarray, source: Path, group: list[cases.Sample], sheet_row: int
    ) -> None:
        for case in group if self.settings.export else []:
            write_picture(Picture(case.damaged), self.folder / "cases/images" / f"{case.name}.png")
            write_picture(
                Picture(case.hole[..., None] * np.uint8(255)),
                self.folder / "cases/masks" / f"{case.name}.png",
            )
        if not self.scorer:
            return
        self.scorer.begin(truth)
        self.real += self.scorer.embed(truth)
        if self.settings.keep_results:
            write_picture(
                Picture(truth), self.folder / ORIGINALS / f"{Path(group[0].name).name}.png"
            )
        for index, case in enumerate(group):
            results = {name: self._score(name, case, source, self.scorer) for name in self.methods}
            if sheet_row < SHEET_ROWS and index == sheet_row % len(group):
                self.sheet[sheet_row] = (
                    {"damaged": with_hole(case.given, case.hole)} | results | {"original": truth}
                )

    def _score(self, name: str, case: cases.Sample, source: Path, scorer: Scorer) -> np.ndarray:
        method, (mask, number) = self.methods[name], case.name.split("/")
        if len(self.rows) < len(self.methods):  # the first call pays for warming up
            method(case)
        started = time.perf_counter()
        fill = method(case)
        timing = (
            {}
            if isinstance(method, Outputs)
            else {"milliseconds": 1000 * (time.perf_counter() - started)}
        )
        result = np.where(case.hole[..., None], fill, case.truth)
        labels = {"picture": number, "file": str(source), "mask": mask, "method": name}
        self.rows.append(labels | scorer(result, case.hole) | timing)
        self.fake[mask, name] += scorer.embed(result)
        if self.settings.keep_results:
            write_picture(Picture(result), result_path(self.folder, name, case.name))
        return result

    def distances(self) -> report.Summary:
        if len(self.real) < 2:
            return {}
        return {
            "fid": {key: report.Estimate(fid(self.real, fake)) for key, fake in self.fake.items()}
        }


def _notes(
    settings: Evaluation, models: dict[str, Model], count: int, unreadable: int
) -> list[str]:
    source = settings.data.root or "scikit-image"
    notes = [
        f"{count} pictures of {settings.data.size} px from {source}, seed {settings.seed}.",
        "Scores are of the composite, as means over pictures with 95 % confidence intervals.",
    ]
    if unreadable:
        notes.append(f"{unreadable} unreadable photo(s) were left out; the log names them.")
    if settings.noise:
        notes.append(f"The methods saw Gaussian noise of {settings.noise:g} in 255.")
    notes += [f"{name}: {model.protocol.note}." for name, model in models.items()]
    notes += [
        f"{name.upper()} uses {backbone}."
        for name, backbone in vars(settings.backbones).items()
        if name in settings.metrics
    ]
    if "fid" in settings.metrics and count < FEATURES:
        notes.append(
            f"There are too few pictures for FID: below {FEATURES} it is biased upward, "
            "and compares only within this report."
        )
    return notes
