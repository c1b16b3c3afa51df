"""The package, installed from a wheel or from git, works far from the checkout."""

import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_demo_and_the_smoke_training(tmp_path, source):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        return done.stdout

    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env/bin"
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
        [target] = tmp_path.glob("*.whl")
    run(scripts / "pip", "install", "--no-deps", target)
    # The dependencies are borrowed from this environment, which spares gigabytes.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    where = run(
        scripts / "python", "-c", "from picec.experiments.hydra_app import CONF; print(CONF)"
    )
    assert Path(where.strip()) == packages / "picec/conf"
    run(scripts / "picec", "demo")
    run(scripts / "picec-train", "experiment=smoke")
    assert len(list(tmp_path.glob("outputs/demo-*.png"))) == 2
    assert len(list(tmp_path.glob("outputs/train/*/weights.safetensors"))) == 1
