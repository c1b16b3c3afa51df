import csv
import json
from pathlib import Path

import numpy as np
import pytest

from lrtc.benchmark import app
from lrtc.demo import sample_video
from lrtc.io import Stored, read_tensor, write_tensor
from lrtc.methods.result import Completion
from lrtc.networks.weights import SHIPPED

CLIP = sample_video(6)[40:88, 60:108]


def rows_of(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def benchmark(hydra_main):
    """Runs on a small clip, and gives the rows of the table."""
    np.save("clip.npy", CLIP)

    def run(arguments, folder="run"):
        common = ["data.paths=clip.npy", "logger=disabled", f"hydra.run.dir={folder}"]
        hydra_main(app)([*common, *arguments])
        return rows_of(f"{folder}/results.csv")

    return run


def test_a_benchmark_gives_tables_and_the_papers_figures(benchmark):
    varied = "+sensitivity.iterations=[1,9]"
    rows = benchmark(["methods=[tnn,spline]", "masks.rates=[0.1,0.3]", varied])
    assert [row["mask"] for row in rows[::2]] == ["10 % observed", "30 % observed"]
    assert [float(row["missing, %"]) for row in rows[::2]] == pytest.approx([90, 70], abs=1)
    psnr = np.float64([row["PSNR"] for row in rows]).reshape(2, 2)
    assert (psnr[0] < psnr[1]).all()
    assert json.loads(Path("run/scores.json").read_text())["tnn/PSNR"] == psnr[:, 0].mean()
    cells = [f"{mean:.2f}" for mean in psnr.mean(axis=0)]
    best = psnr.mean(axis=0).argmax()
    cells[best] = rf"\textbf{{{cells[best]}}}"
    assert f"\\midrule\nMean &  & {' & '.join(cells)} " in Path("run/results.tex").read_text()
    assert [row["iterations"] for row in rows_of("run/sensitivity.csv")] == ["1", "9"] * 2
    figures = {f"clip-10pc-{kind}.png" for kind in ("bands", "tube", "convergence")}
    assert {*figures, "sensitivity.png"} <= {path.name for path in Path("run/figures").iterdir()}


def test_a_solver_setting_acts_on_a_baseline(benchmark):
    [brief], [long] = (
        benchmark(["methods=tctv", f"solver.iterations={count}"], count) for count in ("1", "20")
    )
    assert float(brief["PSNR"]) + 0.5 < float(long["PSNR"])
    assert long["changed"] == "iterations=20"


def test_a_methods_stated_errors_are_held_against_the_true_ones(benchmark, monkeypatch):
    def complete(data, *_, **__):
        """It is off by 0.01 or 0.03, and says 0.011 or 0.012."""
        assert np.isnan(data).mean() == pytest.approx(0.9, abs=0.01)
        far = np.indices(data.shape)[0] % 4 == 0
        result = np.where(np.isnan(data), CLIP / 255 - np.where(far, 0.03, 0.01), data)
        return Completion(result, error=0.01, uncertainty=np.where(far, 0.012, 0.011))

    monkeypatch.setattr("lrtc.benchmark.run.complete", complete)
    [row] = benchmark(["methods=auto"])
    assert float(row["its own estimate"]) == pytest.approx(40)
    assert float(row["within 2 sigma, %"]) == pytest.approx(75, abs=1)
    assert float(row["rank correlation"]) > 0.7


def test_another_tools_outputs_are_scored(benchmark):
    holes = ["masks.rates=null", "masks.patterns=video_holes", "methods=align_copy"]
    benchmark([*holes, "export=true"], "first")
    damaged, mask = (
        read_tensor(Path("first/cases/clip-video_holes", name)).values
        for name in ("damaged", "masks")
    )
    assert not damaged[mask > 0].any()
    write_tensor(Stored(CLIP ^ np.uint8(1)), Path("theirs/clip-video_holes"))
    theirs, _ = benchmark([*holes, "+compare.OPN=theirs"])
    assert (theirs["method"], float(theirs["missing PSNR"])) == ("OPN", pytest.approx(48.13, 1e-3))
    whole = 48.13 - 10 * np.log10((mask > 0).mean(axis=(0, 1)))  # known entries are put back
    assert float(theirs["PSNR"]) == pytest.approx(whole.mean(), abs=0.01)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 1, 3, 2)])
def test_colour_video_is_cut_and_masked_by_frames(benchmark, order):
    np.save("clip.npy", np.stack([CLIP] * 3, axis=3).transpose(order))
    lost = ["masks.rates=null", "masks.patterns=lost_bands", "data.bands=5"]
    [row] = benchmark([*lost, "methods=spline"])
    assert float(row["missing, %"]) == pytest.approx(20)
    assert float(row["PSNR"]) > 30


@pytest.mark.slow
@pytest.mark.parametrize("experiment", sorted(app.ROOT.parent.glob("experiment/*.yaml")), ids=str)
def test_each_experiment_runs(benchmark, experiment):
    rows = benchmark([f"experiment={experiment.stem}", "solver.iterations=8"])
    assert all(float(row["PSNR"]) > 8 for row in rows)
    assert "dap" in {row["method"] for row in rows}


@pytest.mark.slow
def test_a_sweep_over_generators_is_tracked(tmp_path, command, trained_run):
    np.save(tmp_path / "clip.npy", CLIP)
    case = ["data.paths=clip.npy", "masks.rates=null", "masks.patterns=blocks", "methods=inpaint"]
    weights = f"prior.weights={trained_run},null"
    command("lrtc-benchmark", "-m", *case, weights, "hydra.sweep.dir=sweep")
    untrained, shipped = (row["inpaint/PSNR"] for row in rows_of(tmp_path / "sweep/sweep.csv"))
    assert untrained != shipped
    assert len(list(tmp_path.rglob("*.wandb"))) == 2


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("methods=magic", "methods must be among"),
        ("masks.rates=10", "between 0 and 1"),
        ("data.paths=gone.npy", "gone.npy: No such file"),
        ("data.size=[4,4]", "data.size cannot act"),
        ("solver.lam=-1", "lam must be positive"),
        ("solver.iterations=2.5", "2.5"),
        ("methods=tctv solver.lam=2", "solver.lam cannot act on tctv; it is for dap"),
        ("methods=tnn +sensitivity.lam=[1]", "sensitivity.lam cannot act on tnn"),
        ("methods=tnn prior.onnx=lama.onnx", "the prior cannot act"),
        ("+prior.wieghts=run", "not wieghts"),
        ("+compare.OPN=.", "one file or folder called clip-10pc"),
        ("+outputs.OPN=.", "outputs is now called compare"),
    ],
)
def test_mistakes_get_one_line(benchmark, error_of, overrides, cause):
    assert cause in error_of(benchmark, *overrides.split())


def test_weights_that_no_method_uses_are_refused(benchmark, error_of):
    weights = f"prior.weights='{SHIPPED / 'denoiser.safetensors'}'"
    assert "tnn will use no denoiser" in error_of(benchmark, "methods=tnn", weights)
