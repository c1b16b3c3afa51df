"""`lrtc-benchmark`: Hydra turns the command line and `conf/lrtc_benchmark/` into a `Benchmark`."""

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig

from lrtc.benchmark.parameters import preset_schema, shared_schema
from lrtc.benchmark.settings import Benchmark, Networks
from lrtc.settings import METHODS
from picec.experiments.hydra_app import CONF, begin_scoring, instantiate, launch
from picec.experiments.records import Run

ROOT = CONF / "lrtc_benchmark" / "config.yaml"

store = ConfigStore.instance().store
store("lrtc_benchmark_schema", Benchmark)
store("networks_schema", Networks, group="prior")
store("shared_schema", shared_schema(), group="solver")
for name in METHODS:
    store(name, preset_schema(name), group="solver")


def _benchmark(config: DictConfig, run: Run) -> None:
    settings = instantiate(config, Benchmark)
    if begun := begin_scoring(config, run, Benchmark):
        from lrtc.benchmark.run import benchmark

        benchmark(settings, begun)


def main() -> None:
    launch(ROOT, _benchmark, renamed={"outputs": "compare"})
