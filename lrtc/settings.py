"""Each method as plain typed data, and the presets that `--method` and Hydra name."""

from dataclasses import dataclass
from typing import ClassVar

from picec.errors import InputError

TRANSFORM_NAMES = ("fft", "dct", "pca")
NORMS = ("tubal", "unfoldings", "framelet", "gradients")


def _check(settings: "Solver | LowRank", *positive: str) -> None:
    if settings.transform not in TRANSFORM_NAMES:
        raise InputError(f"the transform is one of {TRANSFORM_NAMES}, not {settings.transform}")
    for name in (*positive, "growth", "iterations"):
        if isinstance(value := getattr(settings, name), str) or not value > 0:
            raise InputError(f"the solver's {name} must be positive, not {value}")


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
        _check(self, "lam", "b1", "b2", "b3")


@dataclass(frozen=True)
class Dap:
    """DAP-LRTC: low rank, coupled to inpainters."""

    solver: Solver = Solver()
    trust: float | None = None
    """W on missing entries, from 0 to 1. None estimates it from entries that are held out."""
    networks: ClassVar = ("picec", "crunet")

    def __post_init__(self) -> None:
        if self.trust is not None and not 0 <= self.trust <= 1:
            raise InputError(f"the trust must be from 0 to 1, not {self.trust}")


@dataclass(frozen=True)
class LowRank:
    """A compared method: the regularisers and the schedule of `ConsensusAdmm`."""

    norm: str = "tubal"
    transform: str = "fft"
    sigma: float = 0.0
    """Above zero, the denoiser is a second penalty, at this noise level."""
    mu: float = 0.1
    """Its first value. Each iteration may multiply or divide it by `growth`."""
    growth: float = 1.15
    rising: bool = False
    """Whether mu instead starts where little passes the threshold, and rises until convergence."""
    relaxation: float = 1.3
    iterations: int = 300
    tolerance: float = 2e-3

    def __post_init__(self) -> None:
        _check(self, "mu", "relaxation")
        if self.norm not in NORMS:
            raise InputError(f"the norm is one of {NORMS}, not {self.norm}")

    @property
    def networks(self) -> tuple[str, ...]:
        return ("denoiser",) if self.sigma else ()


@dataclass(frozen=True)
class Inpaint:
    """The inpainters alone, band by band."""

    networks: ClassVar = ("picec", "crunet")


@dataclass(frozen=True)
class Auto:
    """Whatever restores held-out entries best."""

    networks: ClassVar = ("cubenet", "denoiser", "picec")


Method = Auto | Dap | Inpaint | LowRank

METHODS: dict[str, Method] = {
    "auto": Auto(),
    "dap": Dap(),
    "inpaint": Inpaint(),
    "halrtc": LowRank("unfoldings", rising=True),
    "tnn": LowRank(rising=True),
    "dctnn": LowRank(transform="dct", rising=True),
    "ftnn": LowRank("framelet"),
    "tctv": LowRank("gradients", "dct"),
    "dp3lrtc": LowRank(
        sigma=0.1, mu=1.0, growth=1.0, relaxation=1.0, iterations=200, tolerance=1e-3
    ),
}
