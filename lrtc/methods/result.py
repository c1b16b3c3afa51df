"""What a method gives back."""

from dataclasses import dataclass, field
from typing import Any

from lrtc.problem.holdout import Gaps
from lrtc.solvers.base import Residuals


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
    uncertainty: Any = None
    """`auto`'s estimate of each filled entry's RMS error, like `data`, and zero where observed."""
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
