"""`lrtc.complete`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lrtc.methods import baselines, dap
from lrtc.methods.auto import selection as auto
from lrtc.methods.outcome import Outcome
from lrtc.priors.registry import Registry
from lrtc.problem.holdout import Gaps
from lrtc.problem.limits import check_size, check_whole_size
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.problem.missing import missing_entries
from lrtc.problem.normalization import Normalization
from lrtc.settings import METHODS, Auto, Dap, Inpaint, Method
from lrtc.solvers.base import Residuals
from picec.errors import InputError
from picec.utils.arrays import as_array
from picec.utils.containers import like
from picec.utils.device import pick_device
from picec.utils.progress import showing_progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Completion:
    data: Any
    """Of the input's kind, shape and type, with the observed entries unchanged."""
    history: list[Residuals] = field(default_factory=list)
    """One entry for each iteration; for `auto`, those with CubeNet."""
    filled: int = 0
    """How many entries were missing."""
    converged: bool = True
    trust: Gaps[float] | None = None
    """The trust in the inpainters that `dap` ran with."""
    error: float | None = None
    """`auto`'s estimate of the filled entries' RMS error, in the data's units."""
    blend: dict[str, float] = field(default_factory=dict)
    """The share of each candidate in `auto`'s result."""

    def summary(self) -> str:
        text = f"filled {self.filled:,} entries"
        if self.blend:
            text += " with " + ", ".join(
                f"{share:.0%} {name}" for name, share in self.blend.items()
            )
        elif self.history:
            text += f" in {len(self.history)} iterations"
        if self.trust:
            levels = ", ".join(f"{level:g} {kind}" for kind, level in self.trust._asdict().items())
            text += f"; trust {levels}"
        if self.error is not None:
            text += f"; estimated RMS error {self.error:.3g}"
        return text


def complete(
    data: Any,
    missing: Any = None,
    method: str | Method = "auto",
    *,
    weights: str | Path | Sequence[str | Path] | None = None,
    prior: Any = None,
    device: str | torch.device | None = None,
    progress: bool = False,
) -> Completion:
    """Fill the missing entries of a matrix, or of a height x width x bands array or tensor.

    Colour video has a fourth axis. `missing` marks the entries, each one or for all bands alike;
    NaN and `numpy.ma` mark them too. Each of `weights`, a file or a training run, replaces the
    shipped network of its kind. `prior` replaces the inpainters: it is an ONNX file, or a function
    of an estimate in [0, 1] and its boolean gaps, both height x width x bands.
    """
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"the method is one of {', '.join(METHODS)}, not {method}")
        method = METHODS[method]
    array = as_array(data)
    check_size(array.shape)
    if not isinstance(method, Auto):
        check_whole_size(array.shape)
    sources = [weights] if isinstance(weights, str | Path) else weights or []
    registry = Registry(pick_device(device), sources, prior)
    registry.check_used_by(method)
    problem = Normalization(np.ma.getdata(array), missing_entries(array, missing))
    task, kind = problem.task(registry.device), registry.device.type
    with torch.no_grad(), torch.autocast(kind, enabled=False), showing_progress(progress):
        result = _solve(task, method, registry) if problem.span else Outcome(task.data)
    if not result.converged:
        log.warning("the solver ran out of iterations without converging")
    return Completion(
        like(data, problem.restore(result.estimate)),
        result.history,
        int(np.count_nonzero(problem.missing)),
        result.converged,
        result.trust,
        None if result.error is None else float(result.error * problem.span),
        result.blend,
    )


def _solve(task: MaskedTensor, method: Method, registry: Registry) -> Outcome:
    if not task.missing.any():
        return Outcome(task.data)
    match method:
        case Auto():
            return auto.complete(task, registry)
        case Inpaint():
            return Outcome(dap.inpaint(task, registry))
        case Dap(solver, level):
            trust = (
                dap.estimate_trust(task, solver, registry)
                if level is None
                else Gaps(level, level, level)
            )
            admm = dap.solve(task, solver, registry, trust)
            return Outcome(admm.estimate, admm.history, admm.converged, trust)
        case _:
            splitting = baselines.begin(task, method, registry)
            splitting.solve()
            return Outcome(splitting.estimate, splitting.history, splitting.converged)
