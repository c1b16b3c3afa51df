"""What a method gives back."""

from dataclasses import dataclass, field
from typing import Any

from lrtc.problem.gap_kinds import Gaps
from lrtc.solvers.base import Residuals


@dataclass(frozen=True)
class Completion:
    data: Any
    """Of the input's kind, shape and type, with the observed entries unchanged."""
    history: list[Residuals] = field(default_factory=list)
    """One entry for each iteration; for `auto`, those of its networks."""
    filled: int = 0
    """How many entries were missing."""
    converged: bool | None = True
    """False if a solver ran out of iterations. None if the result rests on networks that run a
    fixed number of passes, which `auto` stops long before they stand still."""
    trust: Gaps[float] | None = None
    """The trust in the inpainters that `dap` ran with."""
    error: float | None = None
    """`auto`'s estimate of the filled entries' RMS error, in the data's units."""
    uncertainty: Any = None
    """`auto`'s estimate of each filled entry's RMS error, like `data`, and zero where observed."""
    blend: dict[str, float] = field(default_factory=dict)
    """The share of each candidate in `auto`'s result."""
    empty_tubes: int = 0
    """At how many of the filled pixels no band was observed."""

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
        if self.empty_tubes:
            text += f"; {self.empty_tubes:,} pixels were missing in every band"
        return text
