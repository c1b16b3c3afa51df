import pytest
from hydra import compose, initialize_config_dir

from lrtc.benchmark import app
from lrtc.benchmark.parameters import changed, parameters, preset_schema
from lrtc.benchmark.settings import Benchmark
from lrtc.settings import METHODS
from picec import InputError
from picec.experiments.hydra_app import instantiate


def settings(*overrides):
    with initialize_config_dir(str(app.ROOT.parent), version_base="1.3"):
        return instantiate(compose("config", list(overrides)), Benchmark)


@pytest.mark.parametrize("name", METHODS)
def test_each_preset_is_a_choice_with_its_own_defaults(name):
    chosen = settings(f"solver={name}")
    assert (chosen.methods, chosen.method(name)) == ([name], METHODS[name])
    assert chosen.solver == {"method": name} | parameters(METHODS[name])
    assert vars(preset_schema(name)()) == chosen.solver


@pytest.mark.parametrize("name", METHODS)
def test_every_number_of_a_preset_can_be_changed_alone(name):
    before = parameters(METHODS[name])
    for key in (key for key, value in before.items() if type(value) is float):
        change = {key: 0.999 * before[key]}
        assert parameters(changed(METHODS[name], change)) == before | change


def test_a_shared_setting_goes_to_the_methods_that_have_it():
    given = ["solver.lam=0.5", "solver.trust=0.25", "solver.sigma=0.2", "solver.iterations=7"]
    chosen = settings("methods=[tnn,dp3lrtc,dap,spline]", *given)
    assert chosen.changes == {
        "tnn": {"iterations": 7},
        "dp3lrtc": {"iterations": 7, "sigma": 0.2},
        "dap": {"iterations": 7, "lam": 0.5, "trust": 0.25},
    }
    assert (chosen.method("dap").trust, chosen.method("dap").solver.lam) == (0.25, 0.5)


def test_a_named_solver_leaves_the_other_methods_alone():
    chosen = settings("methods=[tnn,dap]", "solver=dap", "solver.iterations=7")
    assert chosen.method("tnn") == METHODS["tnn"]
    assert chosen.method("dap").solver.iterations == 7


@pytest.mark.parametrize(
    "overrides",
    [
        "methods=halrtc solver.transform=dct",
        "methods=tnn solver.sigma=0.1",
        "solver=tnn solver.mu=3",
        "solver=tnn methods=dap",
        "solver=tnn +solver.lam=2",
        "methods=spline solver.iterations=2",
        "+solver.speed=2",
    ],
)
def test_a_setting_that_cannot_act_is_refused(overrides):
    with pytest.raises(InputError, match="cannot act"):
        settings(*overrides.split())
