import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import linalg
from skimage.metrics import peak_signal_noise_ratio

from picec.cli.main import main as picec
from picec.data.samples import sample_photos
from picec.evaluation import app
from picec.evaluation.cases import conditions
from picec.evaluation.report import estimate
from picec.evaluation.scoring import fid
from picec.evaluation.settings import Masks

SMOKE = ["experiment=smoke", "logger=disabled", "device=cpu"]


@pytest.fixture
def evaluate(hydra_main):
    """Returns each mean by score, mask and method."""

    def run(*overrides, folder="run"):
        hydra_main(app)([*SMOKE, f"hydra.run.dir={folder}", *overrides])
        with Path(folder, "results.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        return {(row["score"], row["mask"], row["method"]): float(row["mean"]) for row in rows}

    return run


def test_the_protocol_has_the_papers_holes():
    made, again = conditions(Masks(), 256, 0), conditions(Masks(), 256, 0)
    assert [each.hole(3).sum() for each in made[:6]] == [
        side**2 for side in (70, 80, 90, 100, 110, 128)
    ]
    for low, condition in enumerate(made[6:], 1):
        assert all(low / 10 < condition.hole(n).mean() <= (low + 1) / 10 for n in range(4))
    assert all((a.hole(1) == b.hole(1)).all() for a, b in zip(made, again, strict=True))
    assert (made[0].hole(1) != conditions(Masks(), 256, 1)[0].hole(1)).any()


def test_the_tables_agree_with_the_saved_pictures(evaluate):
    means = evaluate()
    scores = [
        peak_signal_noise_ratio(
            np.array(Image.open(f"run/originals/{path.name}")), np.array(Image.open(path))
        )
        for path in Path("run/results/telea/square-128").iterdir()
    ]
    assert len(scores) == 3
    assert means["psnr", "square-128", "telea"] == pytest.approx(np.mean(scores), abs=0.01)
    # A quarter is hidden, so the error in the hole is four times the whole picture's.
    assert means["hole_psnr", "square-128", "telea"] == pytest.approx(
        np.mean(scores) - 6.02, abs=0.01
    )
    best = max(mean for key, mean in means.items() if key[:2] == ("psnr", "square-128"))
    assert f"**{best:.2f} ±" in Path("run/results.md").read_text()
    assert f"{np.mean(scores):.2f} ±" in Path("run/results.md").read_text()
    assert "tabular" in Path("run/results.tex").read_text()
    assert {path.stem for path in Path("run/figures").iterdir()} == {
        "curves-square",
        "curves-irregular",
        "sheet",
    }


def test_the_papers_protocol_is_one_pass_beside_the_whole_product(evaluate, inpainter):
    evaluate("methods=picec", "limit=1", "data.size=128", "masks.squares=[180]", "export=true")
    damaged, hole, full, plain = (
        np.array(Image.open(f"run/{folder}/square-180/00000.png"))
        for folder in ("cases/images", "cases/masks", "results/picec", "results/picec (one pass)")
    )
    np.testing.assert_array_equal(full, inpainter(damaged, hole))
    np.testing.assert_array_equal(plain, inpainter.one_pass(damaged, hole))
    assert (full != plain).any()
    assert "picec (one pass): the paper's protocol" in Path("run/results.tex").read_text()
    assert "picec (one pass)/psnr" in json.loads(Path("run/scores.json").read_text())


def test_an_experiment_with_the_former_word_is_told_the_new_one(hydra_main, error_of):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/old.yaml").write_text("# @package _global_\nholes: {squares: [96]}")
    assert "now called masks" in error_of(hydra_main(app), "--config-dir=mine", "experiment=old")


def test_other_tools_get_their_columns(evaluate, trained_run, onnx_blur):
    evaluate("export=true", "methods=telea", folder="first")
    picec(["inpaint", "first/cases/images", "first/cases/masks", "-o", "theirs", "--device=cpu"])
    columns = {"tool": "theirs", "run": trained_run, "onnx": onnx_blur()}
    means = evaluate("methods=picec", *(f"+compare.{k}={v}" for k, v in columns.items()))
    psnr = {name: means["psnr", "irregular-10-40", name] for name in ("picec", *columns)}
    assert psnr["tool"] == pytest.approx(psnr["picec"], abs=0.02)
    assert 15 < psnr["run"] < psnr["picec"]
    assert 15 < psnr["onnx"] < psnr["picec"]


def test_noise_lowers_the_scores_and_leaking_maps_are_labelled(evaluate):
    clean = evaluate("methods=picec", folder="clean")
    noisy = evaluate("methods=picec", "noise=60", "data.leaking_maps=true")
    cell = ("hole_psnr", "irregular-10-40")
    assert noisy[*cell, "picec (leaking maps)"] < clean[*cell, "picec"]


def test_scores_are_of_the_composite_with_the_clean_photo(evaluate):
    means = evaluate("methods=telea", "noise=60", "limit=1")
    original, result = (
        np.array(Image.open(f"run/{folder}/00000.png"), float)
        for folder in ("originals", "results/telea/square-128")
    )
    assert (result != original).any(axis=2).mean() <= 0.25
    error = np.abs(result - original).mean() / 2.55
    l1 = [means[score, "square-128", "telea"] for score in ("l1", "hole_l1")]
    assert l1 == pytest.approx([error, 4 * error], 1e-4)


def test_an_unreadable_photo_is_counted(evaluate):
    Path("photos").mkdir()
    shutil.copy(sample_photos()["rocket"], "photos")
    Path("photos/broken.jpg").write_text("no")
    evaluate("data.root=photos", "methods=telea")
    assert "1 unreadable" in Path("run/results.md").read_text()
    assert json.loads(Path("run/scores.json").read_text())["telea/psnr"] > 15


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("methods=lama", "methods must be among"),
        ("masks.squares=[300]", "masks.squares"),
        ("data.root=nowhere", "no such folder"),
        ("holes.squares=[96]", "holes is now called masks"),
        ("+holes.root=masks", "holes is now called masks"),
        ("data.augment=false", "data.augment cannot act"),
        ("backbones.lpips=vgg.safetensors", "cannot act: metrics has no lpips"),
        ("masks.invert=true", "masks.invert cannot act"),
        ("protocols=plain", "protocols must be among"),
        ("+compare.mine=nothing.safetensors", "no such weight file"),
    ],
)
def test_mistakes_get_one_line(hydra_main, error_of, override, cause):
    assert cause in error_of(hydra_main(app), *SMOKE, override)


def test_the_interval_is_students():
    assert estimate([1.0, 2.0, 3.0]) == pytest.approx((2, 4.303 / 3**0.5), abs=1e-3)


def test_fid_is_the_frechet_distance_also_for_few_pictures():
    real, fake = np.random.default_rng(0).normal(size=(2, 20, 60)) * [[[1]], [[2]]]
    one, other = np.cov(real.T), np.cov(fake.T)
    root = np.sqrt(linalg.eigvals(one @ other).real.clip(0)).sum()
    expected = np.square(real.mean(0) - fake.mean(0)).sum() + np.trace(one + other) - 2 * root
    assert fid(list(torch.tensor(real)), list(torch.tensor(fake))) == pytest.approx(expected, 1e-4)


@pytest.mark.slow
def test_the_learned_scores_rank_damage(evaluate):
    means = evaluate("metrics=[lpips,fid]", "methods=picec")
    assert 0 < means["lpips", "square-70", "picec"] < means["lpips", "square-128", "picec"]
    assert 0 < means["fid", "square-70", "picec"] < means["fid", "square-128", "picec"]
    assert "too few pictures for FID" in Path("run/results.md").read_text()
