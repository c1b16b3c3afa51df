"""One job of `lrtc-benchmark`."""

import logging
import math
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from lrtc.benchmark import figures
from lrtc.benchmark.cases import Case, cases
from lrtc.benchmark.scores import score
from lrtc.benchmark.settings import Benchmark
from lrtc.completion import Completion, complete
from lrtc.priors.registry import network_kind
from lrtc.settings import Inpaint, LowRank, Method
from picec.experiments.records import Run, as_list, write_scores
from picec.experiments.tables import markdown, write_table
from picec.experiments.wandb_run import log_results, tracker

log = logging.getLogger(__name__)

LABELS = {"dp3lrtc": "dp3lrtc (our denoiser)"}


def benchmark(settings: Benchmark, run: Run) -> list[dict[str, Any]]:
    """Write tables and figures into the run's folder, and return the main table's rows."""
    rows: list[dict[str, Any]] = []
    varied: list[dict[str, Any]] = []
    with tracker(settings.logger, run) as tracked:
        for case in cases(settings):
            if settings.export:
                case.export(run.folder / "cases")
            rows += _compare(case, settings, run.folder / "figures")
            varied += _vary(case, settings)
            if rows:
                write_table(rows, run.folder / "results")
        if varied:
            write_table(varied, run.folder / "sensitivity")
            figures.write_sensitivity(varied, run.folder / "figures" / "sensitivity.png")
        means = {
            f"{method}/{name}": fmean(row[name] for row in rows if row["method"] == method)
            for method in dict.fromkeys(row["method"] for row in rows)
            for name in ("PSNR", "SSIM")
        }
        write_scores(means, run.folder)
        if tracked and (rows or varied):
            log_results(tracked, rows or varied, means, run.folder)
    log.info("results in %s\n%s", run.folder, markdown(rows) if rows else "")
    return rows


def _complete(case: Case, method: Method, settings: Benchmark) -> Completion:
    onnx = None if isinstance(method, LowRank) else settings.prior.onnx
    used = set(method.networks) - (set(Inpaint.networks) if onnx else set())
    weights = [
        str(path) for path in as_list(settings.prior.weights) if network_kind(str(path)) in used
    ]
    damaged = np.where(case.missing, np.nan, case.truth)
    return complete(damaged, None, method, weights=weights, prior=onnx, device=settings.device)


def _compare(case: Case, settings: Benchmark, folder: Path) -> Iterator[dict[str, Any]]:
    # Read first, so that a missing file shows before the slow work.
    results = {
        name: case.result_in(Path(path).expanduser()) for name, path in settings.outputs.items()
    }
    seconds, errors, histories = {}, {}, {}
    for name in settings.methods:
        started = time.perf_counter()
        result = _complete(case, settings.method(name), settings)
        seconds[name], results[name] = time.perf_counter() - started, result.data
        log.info("%s, %s: %s", case.name, name, result.summary())
        if result.error:
            errors[name] = -20 * math.log10(result.error)
        if result.history:
            histories[name] = result.history
    for name, values in results.items():
        labels = {"data": case.data, "missing": case.pattern, "method": LABELS.get(name, name)}
        notes = {"its own estimate": errors.get(name, ""), "seconds": seconds.get(name, "")}
        yield labels | score(values, case.truth, case.missing) | notes
    if results:
        figures.write_comparison(case, results, folder / f"{case.name}-bands.png")
        figures.write_tube(case, results, folder / f"{case.name}-tube.png")
        figures.write_convergence(histories, folder / f"{case.name}-convergence.png")


def _vary(case: Case, settings: Benchmark) -> Iterator[dict[str, Any]]:
    for name, values in settings.sensitivity.items():
        for value in values:
            result = _complete(case, settings.dap(**{name: value}), settings)
            labels = {"case": case.name, "setting": name, "value": value}
            yield (
                labels
                | score(result.data, case.truth, case.missing)
                | {"iterations": len(result.history)}
            )
