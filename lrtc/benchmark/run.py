"""One job of `lrtc-benchmark`."""

import logging
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lrtc.benchmark import figures, report
from lrtc.benchmark.cases import BenchmarkCase, cases
from lrtc.benchmark.peers import PEERS, run_peer
from lrtc.benchmark.scores import calibration, score
from lrtc.benchmark.settings import Benchmark, Networks
from lrtc.completion import complete
from lrtc.methods.result import Completion
from lrtc.priors.registry import GENERATOR, network_kind, networks_used
from lrtc.settings import Method
from picec.errors import InputError
from picec.experiments.records import Run, as_list, write_scores
from picec.experiments.tables import markdown, write_table
from picec.experiments.wandb_run import log_results, tracker

log = logging.getLogger(__name__)

LABELS = {"dp3lrtc": "dp3lrtc (our denoiser)"}


def benchmark(settings: Benchmark, run: Run) -> list[dict[str, Any]]:
    """Write tables and figures into the run's folder, and return the main table's rows."""
    methods = _Methods(settings)
    rows: list[dict[str, Any]] = []
    varied: list[dict[str, Any]] = []
    with tracker(settings.logger, run) as tracked:
        for case in cases(settings):
            if settings.export:
                case.export(run.folder / "cases")
            rows += _compare(case, methods, run.folder / "figures")
            if rows:
                write_table(rows, run.folder / "results")
                report.write_latex(rows, run.folder / "results.tex")
            varied += _vary(case, methods)
        if varied:
            write_table(varied, run.folder / "sensitivity")
            figures.write_sensitivity(varied, run.folder / "figures" / "sensitivity.png")
        means = {
            f"{method}/{name}": mean
            for name in ("PSNR", "SSIM")
            for method, mean in report.means(rows, name).items()
        }
        write_scores(means, run.folder)
        if tracked and rows:
            log_results(tracked, rows, means, run.folder)
    log.info("results in %s\n%s", run.folder, markdown(rows) if rows else "")
    return rows


class _Methods:
    """Runs a method by its name, with those of the user's networks that it can use."""

    def __init__(self, settings: Benchmark) -> None:
        self.settings, given = settings, settings.prior
        self.prior = given.onnx if isinstance(given, Networks) else given
        paths = as_list(given.weights) if isinstance(given, Networks) else []
        self.kinds = {str(path): network_kind(str(path)) for path in paths}
        names = ", ".join(settings.methods)
        chosen = [settings.method(name) for name in settings.methods if name not in PEERS]
        chosen += [settings.method(name, **{key: x}) for name, key, x in settings.variations]
        if self.prior and not any(self._networks(method)["prior"] for method in chosen):
            raise InputError(f"the prior cannot act: there is no inpainter in {names}")
        for path, kind in self.kinds.items():
            if not any(path in self._networks(method)["weights"] for method in chosen):
                raise InputError(f"prior.weights={path} cannot act: {names} will use no {kind}")

    def _networks(self, method: Method) -> dict[str, Any]:
        prior = self.prior if GENERATOR in method.networks else None
        used = networks_used(method, with_prior=bool(prior))
        return {"prior": prior, "weights": [p for p, kind in self.kinds.items() if kind in used]}

    def __call__(self, name: str, case: BenchmarkCase, **changes: Any) -> Completion:
        damaged = np.where(case.missing, np.nan, case.truth)
        if name in PEERS:
            return Completion(run_peer(name, damaged, case.missing), filled=case.missing.sum())
        method = self.settings.method(name, **changes)
        return complete(
            damaged, None, method, device=self.settings.device, **self._networks(method)
        )


def _compare(case: BenchmarkCase, methods: _Methods, folder: Path) -> Iterator[dict[str, Any]]:
    settings = methods.settings
    # Read first, so that a missing file shows before the slow work.
    results = {
        name: case.result_in(Path(path).expanduser()) for name, path in settings.compare.items()
    }
    notes: dict[str, dict[str, Any]] = {}
    histories = {}
    for name in settings.methods:
        started = time.perf_counter()
        result = methods(name, case)
        notes[name], results[name] = {"seconds": time.perf_counter() - started}, result.data
        notes[name] |= _own_errors(result, case)
        if changes := settings.changes.get(name):
            notes[name]["changed"] = " ".join(f"{key}={x}" for key, x in changes.items())
        if result.history:
            histories[name] = result.history
        log.info("%s, %s: %s", case.name, name, result.summary())
    labels = {"data": case.data, "mask": case.label, "missing, %": 100 * case.missing.mean()}
    for name, values in results.items():
        scores = score(values, case.truth, case.missing)
        yield labels | {"method": LABELS.get(name, name)} | scores | notes.get(name, {})
    if results:
        figures.write_comparison(case, results, folder / f"{case.name}-bands.png")
        figures.write_tube(case, results, folder / f"{case.name}-tube.png")
        figures.write_convergence(histories, folder / f"{case.name}-convergence.png", [*results])


def _own_errors(result: Completion, case: BenchmarkCase) -> dict[str, float]:
    """What a method says of its errors, in the terms of the true ones."""
    scores = {"its own estimate": -20 * math.log10(result.error)} if result.error else {}
    if result.uncertainty is None:
        return scores
    errors = (result.data - case.truth)[case.missing]
    return scores | calibration(result.uncertainty[case.missing], errors)


def _vary(case: BenchmarkCase, methods: _Methods) -> Iterator[dict[str, Any]]:
    for name, key, value in methods.settings.variations:
        result = methods(name, case, **{key: value})
        labels = {"case": case.name, "method": name, "setting": key, "value": value}
        scores = score(result.data, case.truth, case.missing)
        yield labels | scores | {"iterations": len(result.history)}
