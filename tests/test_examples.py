"""Every example runs, cut down where it would take long."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lrtc.benchmark import app
from picec.data.samples import sample_photos

TESTS = Path(__file__).parent
EXAMPLES = TESTS.parent / "examples"


def untested():
    """The examples that no test names."""
    tests = "".join(path.read_text("utf-8") for path in TESTS.rglob("test_*.py"))
    paths = (path for path in sorted(EXAMPLES.iterdir()) if path.name != "__pycache__")
    return [path for path in paths if path.suffix in ("", ".py") and path.stem not in tests]


@pytest.mark.slow
@pytest.mark.parametrize("example", untested(), ids=lambda path: path.name)
def test_a_script_runs_without_arguments(tmp_path, example):
    done = subprocess.run([sys.executable, example], cwd=tmp_path, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout or any(tmp_path.iterdir())


def test_a_prior_of_ones_own_is_built_from_its_config(hydra_main, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "own_prior")
    own = [f"--config-dir={EXAMPLES / 'own_prior/configs'}", "prior=median", "logger=disabled"]
    scores = []
    for size in (3, 15):
        case = ["methods=inpaint", "data.bands=2", "masks.rates=0.7", f"hydra.run.dir=run{size}"]
        hydra_main(app)([*own, *case, f"prior.size={size}"])
        with Path(f"run{size}/results.csv").open(newline="") as file:
            scores += [float(row["PSNR"]) for row in csv.DictReader(file)]
    assert scores[0] > scores[1] + 2


@pytest.mark.slow
def test_photos_become_the_tables_of_both_papers(tmp_path):
    photos = tmp_path / "l'été, 2020"
    photos.mkdir()
    for path in sample_photos().values():
        shutil.copy(path, photos)
    script = [sys.executable, EXAMPLES / "paper_tables.py", photos, "tables", "--quick"]
    subprocess.run(script, cwd=tmp_path, check=True, timeout=900)
    evaluation, benchmark = (
        (tmp_path / "tables" / name / "results.tex").read_text("utf-8")
        for name in ("evaluation", "benchmark")
    )
    assert "Mask & picec & picec (one pass) & telea" in evaluation
    assert "Data & Mask & tnn & inpaint & dap" in benchmark
