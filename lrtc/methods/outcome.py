"""What a method makes of a task."""

from dataclasses import dataclass, field

from torch import Tensor

from lrtc.problem.holdout import Gaps
from lrtc.solvers.base import Residuals


@dataclass(frozen=True)
class Outcome:
    """`lrtc.Completion` describes the fields. Here they are in the task's layout and units."""

    estimate: Tensor
    history: list[Residuals] = field(default_factory=list)
    converged: bool = True
    trust: Gaps[float] | None = None
    error: float | None = None
    blend: dict[str, float] = field(default_factory=dict)
