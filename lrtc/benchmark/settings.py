"""The settings of `lrtc-benchmark`, which are also the schema of its Hydra configs."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from lrtc.problem.patterns import PATTERNS
from lrtc.settings import METHODS, Dap, Method, Solver
from picec.errors import InputError
from picec.experiments.records import as_list
from picec.experiments.wandb_run import LoggerSettings


@dataclass
class Data:
    paths: Any = None
    """Complete tensors, in any format that `lrtc complete` reads. None takes a sample video."""
    bands: int | None = None
    """Only this many, from the first."""
    array: str | None = None
    size: list[int] | None = None
    """Width and height of .yuv frames."""


@dataclass
class Masks:
    rates: Any = None
    """Shares of the entries that are observed, at random."""
    patterns: Any = None
    """Names in `lrtc.problem.patterns.PATTERNS`."""
    files: Any = None
    """Mask files or folders of them, white where missing, resized to the data."""
    white_is_observed: bool = False
    """Then all that is not pure white is missing, as in the masks of DP3LRTC."""

    def __post_init__(self) -> None:
        self.rates, self.patterns, self.files = map(
            as_list, (self.rates, self.patterns, self.files)
        )
        if not (self.rates or self.patterns or self.files):
            raise InputError("give masks.rates, masks.patterns or masks.files")
        if not all(isinstance(rate, float) and 0 < rate < 1 for rate in self.rates):
            raise InputError(f"masks.rates must lie between 0 and 1, not {self.rates}")
        if not set(self.patterns) <= set(PATTERNS):
            raise InputError(f"masks.patterns must be among {list(PATTERNS)}, not {self.patterns}")


@dataclass
class Networks:
    weights: Any = None
    """Weight files or runs. Each replaces the shipped network of its kind where that is used."""
    onnx: str | None = None
    """An inpainter in place of the shipped ones."""


@dataclass
class Benchmark:
    data: Data = field(default_factory=Data)
    masks: Masks = field(default_factory=lambda: Masks(rates=0.1))
    methods: Any = field(default_factory=lambda: ["tnn", "tctv", "dap", "auto"])
    solver: dict[str, Any] = field(default_factory=lambda: asdict(Solver()))
    """`dap`'s `Solver`."""
    prior: Networks = field(default_factory=Networks)
    sensitivity: dict[str, Any] = field(default_factory=dict)
    """Values of `Solver`'s fields at which `dap` is run, one field at a time."""
    outputs: dict[str, str] = field(default_factory=dict)
    """By another tool's name, the folder of its results for the exported cases."""
    export: bool = False
    """Write each case's damaged data and mask, for other tools."""
    seed: int = 0
    device: str | None = None
    logger: LoggerSettings = field(default_factory=LoggerSettings)

    def __post_init__(self) -> None:
        self.methods = as_list(self.methods)
        if unknown := [name for name in self.methods if name not in METHODS]:
            raise InputError(f"methods must be among {', '.join(METHODS)}, not {unknown[0]}")
        names = [entry.name for entry in fields(Solver)]
        if unknown := [name for name in (*self.solver, *self.sensitivity) if name not in names]:
            raise InputError(f"the solver has the settings {', '.join(names)}, not {unknown[0]}")
        self.dap()
        self.sensitivity = {name: as_list(values) for name, values in self.sensitivity.items()}
        for name, values in self.sensitivity.items():
            for value in values:
                self.dap(**{name: value})

    def dap(self, **changes: Any) -> Dap:
        return Dap(Solver(**self.solver | changes))

    def method(self, name: str) -> Method:
        return self.dap() if name == "dap" else METHODS[name]
