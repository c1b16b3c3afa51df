"""The solver's settings, and each method's preset of them."""

from dataclasses import dataclass

from picec.errors import InputError


@dataclass(frozen=True)
class Solver:
    """The parameters of `lrtc.admm.Admm`, for data in [0, 1]."""

    transform: str = "pca"
    lam: float = 1.0
    b1: float = 100.0
    b2: float = 10.0
    b3: float = 0.03
    """Its first value. It is multiplied by `growth` in each iteration, up to `b1`."""
    growth: float = 1.15
    iterations: int = 300
    tolerance: float = 1e-3
    """The bound on the residuals, relative to the spread of the observed entries."""

    def __post_init__(self) -> None:
        for name in ("lam", "b1", "b2", "b3", "growth", "iterations"):
            if not getattr(self, name) > 0:
                raise InputError(f"the solver's {name} must be positive, not {getattr(self, name)}")


@dataclass(frozen=True)
class Method:
    """A low-rank solver, a prior, or both."""

    solver: Solver | None
    prior: bool
    trust: float | None = None
    """W on missing entries, from 0 to 1. None estimates it from entries that are held out."""

    def __post_init__(self) -> None:
        if self.solver is None and not self.prior:
            raise InputError("a method needs a solver or a prior")
        if self.trust is not None and not (self.solver and self.prior):
            raise InputError(
                "only a method with both a solver and a prior, such as dap, has a trust"
            )
        if self.trust is not None and not 0 <= self.trust <= 1:
            raise InputError(f"the trust must be from 0 to 1, not {self.trust}")


METHODS = {
    "dap": Method(Solver(), prior=True),
    "tnn": Method(Solver("fft", b1=1e5, b2=1e4, growth=1.1, tolerance=1e-5), prior=False),
    "inpaint": Method(None, prior=True),
}
METHODS["auto"] = METHODS["dap"]
