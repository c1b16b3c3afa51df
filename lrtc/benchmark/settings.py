"""The settings of `lrtc-benchmark`, which are also the schema of its Hydra configs."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from lrtc.benchmark.parameters import ONLY, acting, cannot_act, changed, changes_by_method
from lrtc.benchmark.peers import PEERS
from lrtc.problem.patterns import PATTERNS
from lrtc.settings import METHODS, Method
from picec.errors import InputError, at_least
from picec.experiments.records import as_list
from picec.experiments.wandb_run import LoggerSettings

DEFAULT_METHODS = ("tnn", "tctv", "dap", "auto")


@dataclass
class Data:
    paths: Any = None
    """Complete tensors, in any format that `lrtc complete` reads. None takes a sample video."""
    bands: int | None = None
    """Only this many, from the first."""
    array: str | None = None
    size: list[int] | None = None
    """Width and height of .yuv frames."""

    def __post_init__(self) -> None:
        at_least("data", self, bands=1)
        suffixes = {Path(str(path)).suffix.lower() for path in as_list(self.paths)}
        if self.size and ".yuv" not in suffixes:
            raise InputError("data.size cannot act: it is for .yuv files")
        if self.array and not suffixes:
            raise InputError("data.array cannot act without data.paths")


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
        if self.white_is_observed and not self.files:
            raise InputError("masks.white_is_observed cannot act without masks.files")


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
    methods: Any = None
    """Presets and peers. None takes the one that `solver=NAME` names, or `DEFAULT_METHODS`."""
    solver: Any = field(default_factory=dict)
    """Parameters for every method that has them, or for the one under the key `method`."""
    prior: Any = field(default_factory=dict)
    """`Networks`, or a function of an estimate and its gaps in place of the inpainters."""
    sensitivity: dict[str, Any] = field(default_factory=dict)
    """Values of parameters, at which each method that has them is run, one at a time."""
    compare: dict[str, str] = field(default_factory=dict)
    """By another tool's name, the folder of its results for the exported cases."""
    export: bool = False
    """Write each case's damaged data and mask, for other tools."""
    seed: int = 0
    device: str | None = None
    logger: LoggerSettings = field(default_factory=LoggerSettings)

    def __post_init__(self) -> None:
        at_least("benchmark", self, seed=0)
        only, known = self.solver.get(ONLY), [*METHODS, *PEERS]
        self.methods = as_list((only or DEFAULT_METHODS) if self.methods is None else self.methods)
        if unknown := [name for name in self.methods if name not in known]:
            raise InputError(f"methods must be among {', '.join(known)}, not {unknown[0]}")
        if both := self.compare.keys() & set(self.methods):
            raise InputError(f"{both.pop()} is in both methods and compare")
        if not (self.methods or self.compare or self.export):
            raise InputError("there is nothing to do: give methods, compare or export=true")
        if self.seed and not (self.masks.rates or self.masks.patterns):
            raise InputError("seed cannot act on masks.files")
        if isinstance(self.prior, dict):
            if unknown := [*self.prior.keys() - {entry.name for entry in fields(Networks)}]:
                raise InputError(f"prior has weights, onnx or a _target_, not {unknown[0]}")
            self.prior = Networks(**self.prior)
        if not (isinstance(self.prior, Networks) or callable(self.prior)):
            raise InputError("prior._target_ must give a callable of an estimate and its gaps")
        self.changes = changes_by_method(self.solver, self.methods)
        self.variations = [
            variation
            for key, values in self.sensitivity.items()
            for variation in self._variations(key, as_list(values))
        ]

    def _variations(self, key: str, values: list[Any]) -> list[tuple[str, str, Any]]:
        """Each as a method, the parameter and its value."""
        found = [
            (name, key, value)
            for name, changes in self.changes.items()
            for value in values
            if key in acting(name, changes | {key: value}, named=ONLY in self.solver)
        ]
        if values and not found:
            raise cannot_act("sensitivity", key, list(self.changes))
        return found

    def method(self, name: str, **more: Any) -> Method:
        return changed(METHODS[name], self.changes.get(name, {}) | more)
