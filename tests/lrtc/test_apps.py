"""`lrtc-train` and `lrtc-benchmark`."""

import csv
from pathlib import Path

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_dir

import lrtc
from lrtc.benchmark import app as benchmark_app
from lrtc.benchmark.scores import score
from lrtc.demo import sample_video
from lrtc.io import Stored, read_tensor, write_tensor
from lrtc.networks.weights import BUILDERS, SHIPPED
from lrtc.training import app as training_app
from picec.experiments.hydra_app import instantiate
from picec.networks.weights import read_weights

SMOKE = ["experiment=smoke", "trainer=cpu", "logger=disabled"]
MODELS = {"crunet_small": "crunet", "denoiser": "denoiser", "cubenet": "cubenet"}
CLIP = sample_video(6)[40:88, 60:108]


@pytest.fixture
def train(hydra_main):
    return hydra_main(training_app)


@pytest.fixture
def benchmark(hydra_main):
    """Runs on a small clip, and gives the rows of the table."""
    np.save("clip.npy", CLIP)

    def run(arguments):
        common = ["data.paths=clip.npy", "logger=disabled", "hydra.run.dir=run"]
        hydra_main(benchmark_app)([*common, *arguments])
        with Path("run/results.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    return run


def model_of(choice):
    with initialize_config_dir(str(training_app.ROOT.parent), version_base="1.3"):
        return instantiate(compose("config", [f"model={choice}"]), training_app.TrainConfig).model


@pytest.mark.parametrize(("choice", "name"), MODELS.items())
def test_each_network_trains_resumes_to_the_same_bits_and_is_used(train, choice, name):
    common = [*SMOKE, f"model={choice}", "stage.decay=0"]
    train([*common, "hydra.run.dir=whole", "trainer.max_steps=4"])
    train([*common, "hydra.run.dir=parts", "trainer.max_steps=2"])
    train(["resume=parts", "trainer.max_steps=4"])
    whole, parts = (read_weights(run, BUILDERS).state_dict() for run in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, rtol=0, atol=0)

    missing = np.random.default_rng(0).random(CLIP.shape) > 0.2
    method = {"crunet": "inpaint", "denoiser": "dp3lrtc", "cubenet": "auto"}[name]
    ours, shipped = (lrtc.complete(CLIP, missing, method, weights=w).data for w in ("whole", None))
    assert np.abs(shipped - CLIP.astype(int)).mean() < np.abs(ours - CLIP.astype(int)).mean()


@pytest.mark.parametrize(("choice", "name"), MODELS.items())
def test_the_shipped_networks_are_the_presets(choice, name):
    assert read_weights(SHIPPED / f"{name}.safetensors", BUILDERS).architecture == model_of(choice)


def test_the_full_crunet_has_the_size_of_drunet():
    with torch.device("meta"):
        count = sum(parameter.numel() for parameter in model_of("crunet").build().parameters())
    assert count == pytest.approx(32.6e6, rel=0.01)


def test_scores_are_means_over_bands():
    truth = np.full((16, 16, 2), 0.5, "f4")
    scores = score(truth + np.float32([0.1, -0.01]), truth, np.ones(truth.shape, bool))
    assert scores["PSNR"] == pytest.approx(30, abs=1e-3)
    assert scores["SAM"] == pytest.approx(45 - np.degrees(np.arctan2(0.49, 0.6)), abs=1e-3)


def test_a_benchmark_gives_tables_and_the_papers_figures(benchmark):
    rows = benchmark(["methods=[tnn,auto]", "masks.rates=[0.1,0.3]", "+sensitivity.lam=[0.1,1]"])
    scores = {(row["missing"], row["method"]): float(row["PSNR"]) for row in rows}
    assert scores["10pc", "tnn"] < scores["10pc", "auto"] < scores["30pc", "auto"]
    figures = {f"clip-10pc-{kind}.png" for kind in ("bands", "tube", "convergence")}
    assert {*figures, "sensitivity.png"} <= {path.name for path in Path("run/figures").iterdir()}
    assert "| SAM |" in Path("run/results.md").read_text()


def test_another_tools_outputs_are_scored(benchmark):
    holes = ["masks.rates=null", "masks.patterns=video_holes", "methods=tnn"]
    benchmark([*holes, "export=true"])
    damaged, mask = (
        read_tensor(Path("run/cases/clip-video_holes", name)).values
        for name in ("damaged", "masks")
    )
    assert not damaged[mask > 0].any()
    write_tensor(Stored(CLIP ^ np.uint8(1)), Path("theirs/clip-video_holes"))
    theirs, _ = benchmark([*holes, "+outputs.OPN=theirs"])
    assert (theirs["method"], float(theirs["missing PSNR"])) == ("OPN", pytest.approx(48.13, 1e-3))


@pytest.mark.slow
@pytest.mark.parametrize("experiment", ["images", "videos", "spectra", "sensitivity"])
def test_each_experiment_of_the_paper_runs(benchmark, experiment):
    rows = benchmark([f"experiment={experiment}"])
    assert all(float(row["PSNR"]) > 8 for row in rows)
    assert "dap" in {row["method"] for row in rows}


@pytest.mark.slow
def test_a_sweep_over_generators_is_tracked(tmp_path, command, trained_run):
    np.save(tmp_path / "clip.npy", CLIP)
    case = ["data.paths=clip.npy", "masks.rates=null", "masks.patterns=blocks", "methods=inpaint"]
    weights = f"prior.weights={trained_run},null"
    command("lrtc-benchmark", "-m", *case, weights, "hydra.sweep.dir=sweep")
    with (tmp_path / "sweep/sweep.csv").open(newline="") as file:
        untrained, shipped = (float(row["inpaint/PSNR"]) for row in csv.DictReader(file))
    assert untrained != shipped
    assert len(list(tmp_path.rglob("*.wandb"))) == 2


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("methods=magic", "methods must be among"),
        ("masks.rates=10", "between 0 and 1"),
        ("data.paths=gone.npy", "gone.npy: No such file"),
        ("solver.lam=-1", "lam must be positive"),
        ("+outputs.OPN=.", "one file or folder called clip-10pc"),
    ],
)
def test_benchmark_mistakes_get_one_line(benchmark, error_of, override, cause):
    assert cause in error_of(benchmark, override)
