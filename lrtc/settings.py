"""Each method as plain typed data, and the presets that `--method` and Hydra name."""

from dataclasses import dataclass
from typing import ClassVar

from picec.errors import InputError, at_least

TRANSFORM_NAMES = ("fft", "dct", "pca")
NORMS = ("tubal", "unfoldings", "framelet", "gradients")


def _check(settings: "Solver | LowRank", *positive: str) -> None:
    if settings.transform not in TRANSFORM_NAMES:
        raise InputError(f"the transform is one of {TRANSFORM_NAMES}, not {settings.transform}")
    for name in (*positive, "growth", "iterations"):
        if isinstance(value := getattr(settings, name), str | None) or not value > 0:
            raise InputError(f"the solver's {name} must be positive, not {value}")


@dataclass(frozen=True)
class Solver:
    """The parameters of `lrtc.admm.Admm`, for data in [0, 1]."""

    transform: str = "pca"
    lam: float = 1.0
    b1: float = 100.0
    b2: float = 10.0
    b3: float = 0.03
    """Its first value. It is multiplied by `growth` in each iteration, up to `b3_limit`."""
    growth: float = 1.15
    b3_limit: float = 100.0
    iterations: int = 300
    tolerance: float = 1e-3
    """The bound on the residuals, relative to the spread of the observed entries."""

    def __post_init__(self) -> None:
        _check(self, "lam", "b1", "b2", "b3", "b3_limit")


@dataclass(frozen=True)
class Dap:
    """DAP-LRTC: low rank, coupled to inpainters."""

    solver: Solver = Solver()
    trust: float | None = None
    """W on missing entries, from 0 to 1. None estimates it from entries that are held out."""
    passes: int = 2
    """How often the X step asks the prior anew."""
    networks: ClassVar = ("stacknet", "picec", "crunet")

    def __post_init__(self) -> None:
        at_least("solver", self, passes=1)
        if self.trust is not None and not 0 <= self.trust <= 1:
            raise InputError(f"the trust must be from 0 to 1, not {self.trust}")


@dataclass(frozen=True)
class Paper:
    """The paper's iteration to the letter, in which Y and X never meet on a missing entry."""

    solver: Solver = Solver("fft", b1=1.0, b2=1.0, b3=0.3, growth=1.0)
    output: str = "Y"
    """Which of the two is the result."""
    networks: ClassVar = ("picec", "crunet")

    def __post_init__(self) -> None:
        if self.output not in ("X", "Y"):
            raise InputError(f"the output is X or Y, not {self.output}")


@dataclass(frozen=True)
class LowRank:
    """A compared method: the regularisers and the schedule of `ConsensusAdmm`."""

    norm: str = "tubal"
    transform: str = "fft"
    sigma: float | None = 0.0
    """Unless it is zero, the denoiser is a second regulariser, at this noise level."""
    mu: float | None = 0.1
    """Its first value. Each iteration may multiply or divide it by `growth`. With a denoiser, a
    `sigma` or `mu` of None is chosen on held-out entries."""
    growth: float = 1.15
    rising: bool = False
    """Whether mu instead starts where little passes the threshold, and rises until convergence."""
    relaxation: float = 1.3
    iterations: int = 300
    tolerance: float = 2e-3

    def __post_init__(self) -> None:
        _check(self, "relaxation", *["mu"] * (self.mu is not None or self.sigma == 0))
        at_least("solver", self, sigma=0)
        if self.norm not in NORMS:
            raise InputError(f"the norm is one of {NORMS}, not {self.norm}")

    @property
    def networks(self) -> tuple[str, ...]:
        return () if self.sigma == 0 else ("denoiser",)


@dataclass(frozen=True)
class Inpaint:
    """The inpainters alone, band by band."""

    networks: ClassVar = ("picec", "crunet")


@dataclass(frozen=True)
class Auto:
    """Whatever restores held-out entries best."""

    networks: ClassVar = ("stacknet", "cubenet", "denoiser", "picec")


Method = Auto | Dap | Paper | Inpaint | LowRank

METHODS: dict[str, Method] = {
    "auto": Auto(),
    "dap": Dap(),
    "paper": Paper(),
    "inpaint": Inpaint(),
    "halrtc": LowRank("unfoldings", rising=True),
    "tnn": LowRank(rising=True),
    "dctnn": LowRank(transform="dct", rising=True),
    "ftnn": LowRank("framelet"),
    "tctv": LowRank("gradients", "dct"),
    "dp3lrtc": LowRank(
        sigma=None, mu=None, growth=1.0, relaxation=1.0, iterations=200, tolerance=1e-3
    ),
}
