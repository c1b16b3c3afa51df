from pathlib import Path

import numpy as np
import pytest
from omegaconf import OmegaConf
from PIL import Image

from picec.experiments.hydra_app import CONF
from picec.experiments.records import read_scores
from picec.masks import Squares
from picec.metrics import image as metrics
from picec.networks.model import Architecture
from picec.networks.paper import Paper
from picec.networks.weights import SHIPPED, load_model, read_checkpoint
from picec.training import app
from picec.training.settings import LossWeights

CHOICES = [
    f"{path.parent.name}={path.stem}".replace("ablation=", "+ablation=")
    for path in sorted(CONF.glob("*/*.yaml"))
    if path.stem != "config" and path.parent.name not in ("solver", "prior")
]
QUICK = ["experiment=smoke", "data.size=32", "trainer=cpu", "stages=[edge]"]


@pytest.fixture
def main(hydra_main):
    return hydra_main(app)


@pytest.mark.parametrize("choice", CHOICES)
def test_every_config_composes(recipe, tmp_path, choice):
    (tmp_path / "mask.png").touch()
    extra = [f"masks.root={tmp_path}"] if choice == "masks=folder" else []
    built = recipe(choice, "data.root=photos", *extra)
    assert callable(built.masks)
    assert isinstance(built.model, Architecture)


def test_the_paper_preset_is_section_4_3(recipe):
    paper = recipe("model=paper")
    assert (paper.model, paper.data.size) == (Paper(), 256)
    assert paper.perceptual.layers == ["relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1"]
    for name, stage in vars(paper.stage).items():
        assert (stage.optimizer, stage.betas, stage.batch_size) == ("adam", [0, 0.9], 8)
        assert (stage.lr, stage.warmup, stage.decay) == (1e-5 if name == "joint" else 1e-4, 0, 0)
        adversary = stage.adversary
        assert (adversary.updates, adversary.lr) == (3, pytest.approx(stage.lr / 10))
        assert (adversary.first_weight, adversary.last_weight) == (
            1 if name == "joint" else 1e-3,
            1,
        )
        assert stage.weights == LossWeights(focal=1, color=1, pixel=1, perceptual=1, matching=10)
    assert recipe("masks=squares").masks == Squares([0.5, 0.5])


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("trainer.max_stepz=3", "'trainer.max_stepz'. There is no such setting"),
        ("+trainer.max_stepz=3", "max_stepz"),
        ("modle=paper", "modle"),
        ("model=heavy", "model/heavy"),
        ("+model.depth=3", "depth"),
        ("trainer.max_steps=many", "trainer.max_steps"),
        ("trainer.max_steps=0", "trainer.max_steps must be at least 1"),
        ("trainer.precision=16", "auto, fp32 or bf16"),
        ("trainer.accelerator=abacus", "abacus"),
        ("data.size=100", "multiples of 16"),
        ("data.root=empty", "empty holds no images"),
        ("data.root=gone", "gone: no such folder"),
        ("data=celeba_hq", "data.root"),
        ("experiment=shipped", "data.root"),
        ("masks=folder", "masks.root"),
        ("resume=gone", "resume=gone is not a training run"),
        ("init=gone", "gone: no such weight file"),
        ("stages=[joint,edge]", "in that order"),
        ("perceptual.backbone=gone.safetensors", "gone.safetensors"),
        ("data.root=a=b", "a=b"),
        ("data.root=", "data.root is empty"),
        ("model.widths=[8,0,8,8]", "at least 1"),
        ("model._target_=builtins.dict", "must be a subclass"),
        ("trainer.num_nodes=2", "needs srun"),
        ("stage.edge.optimizer=muon stage.edge.betas=[0.5,0.9]", "Muon has no betas"),
        ("stage.edge.weights.pixel=2", "stage.edge.weights.pixel cannot act"),
        ("stage.edge.adversary.kind=features", "completion and joint"),
    ],
)
def test_mistakes_get_one_line(main, error_of, override, cause):
    Path("empty").mkdir()
    assert cause in error_of(main, "experiment=smoke", "logger=disabled", *override.split())
    assert not Path("gone").exists()
    assert not list(Path().rglob("*.ckpt"))


def test_resume_keeps_the_runs_settings_but_for_those_given(main, error_of):
    start = [*QUICK, "logger=disabled", "seed=7", "trainer.max_steps=2", "hydra.run.dir=run"]
    main(start)
    assert "already holds a run" in error_of(main, *start)
    main(["resume=run", "trainer.max_steps=3"])
    assert read_checkpoint(Path("run/edge/latest.ckpt"))["global_step"] == 3
    assert OmegaConf.load("run/config.yaml").seed == 7
    assert "model" in error_of(main, "resume=run", "model=paper")
    assert "can only add" in error_of(main, "resume=run", "stages=[joint]")
    main(["resume=run", "stages=[edge,color]"])
    assert load_model("run").trained == {"edge", "color"}
    assert OmegaConf.load("run/config.yaml").model.widths == [8, 8, 16, 16]
    Path("run/edge/latest.ckpt").write_bytes(b"PK")
    assert "latest.ckpt is damaged" in error_of(main, "resume=run")


def test_fine_tuning_starts_from_the_shipped_weights(main, photo, caplog):
    caplog.set_level("INFO", "picec")
    Path("photos").mkdir()
    for name in "ab":
        Image.fromarray(photo).save(f"photos/{name}.png")
    small = ["data.size=64", "trainer.max_steps=2", "perceptual.backbone=untrained"]
    averaged = ["stage.joint.average=0.5", "hydra.run.dir=run", "logger=disabled"]
    main(["experiment=finetune", "data.root=photos", *small, *averaged])
    before, after = (load_model(source).completion.output.weight for source in (SHIPPED, "run"))
    assert 0 < (after - before).norm() < 0.01 * before.norm()
    assert caplog.messages[0].startswith("joint before training: hole_psnr")


def test_a_run_of_the_first_release_with_betas_under_muon_resumes(main):
    muon = ["stage.edge.optimizer=muon", "stage.edge.adversary.betas=[0.5,0.8]"]
    main([*QUICK, *muon, "logger=disabled", "trainer.max_steps=1", "hydra.run.dir=run"])
    saved = OmegaConf.load("run/config.yaml")
    saved.stage.edge.betas = saved.stage.edge.adversary.pop("betas")
    OmegaConf.save(saved, "run/config.yaml")
    for steps, extra, betas in ((2, [], (0.5, 0.8)), (3, [muon[1].replace("8", "7")], (0.5, 0.7))):
        main(["resume=run", f"trainer.max_steps={steps}", *extra])
        states = read_checkpoint(Path("run/edge/latest.ckpt"))["optimizer_states"]
        assert states[1]["param_groups"][0]["betas"] == betas


def test_a_run_folder_holds_curves_panels_and_both_checkpoints(main):
    main([*QUICK, "logger=disabled", "trainer.validate_every=4", "hydra.run.dir=run"])
    for name in ("curves.png", "panels/000004.png", "panels/000008.png"):
        assert np.array(Image.open(f"run/edge/{name}")).std() > 5
    for name in ("latest", "best"):
        assert load_model(f"run/edge/{name}.ckpt").trained == {"edge"}


def test_unreadable_photos_are_named_and_counted(main, photo, caplog):
    Path("photos").mkdir()
    for name in "abc":
        Image.fromarray(photo).save(f"photos/{name}.png")
    for name in "de":
        Path(f"photos/{name}.png").write_text("damaged")
    main([*QUICK, "logger=disabled", "data.root=photos", "data.split=[3,2,0]", "hydra.run.dir=run"])
    assert "d.png is not an image" in caplog.text
    assert read_scores(Path("run"))["unreadable_photos"] == 2


def test_a_failing_metric_does_not_end_training(main, monkeypatch, caplog):
    monkeypatch.setattr(metrics, "edge_scores", lambda *_: 1 / 0)
    main([*QUICK, "logger=disabled", "trainer.validate_every=2", "hydra.run.dir=run"])
    assert "scoring failed, and training goes on" in caplog.text
    assert read_checkpoint(Path("run/edge/latest.ckpt"))["global_step"] == 8


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"---\n{text}".encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "  \n").rstrip().encode(),
    ],
)
def test_a_config_is_read_as_editors_save_it(main, saved):
    Path("mine/experiment").mkdir(parents=True)
    text = "# @package _global_\n# été\ndefaults: [smoke]\nseed: 7\n"
    Path("mine/experiment/mine.yaml").write_bytes(saved(text))
    settings = [*QUICK[1:], "logger=disabled", "trainer.max_steps=1", "hydra.run.dir=run"]
    main(["--config-dir=mine", "experiment=mine", *settings])
    assert OmegaConf.load("run/config.yaml").seed == 7


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("seed: 7".encode("utf-16"), "not UTF-8"),
        (b"data:\n\tsize: 64", 'mine.yaml", line 2'),
        (b"# @package _global_\nsead: 7", "sead"),
        (b"seed: 7", "must begin with"),
    ],
)
def test_a_broken_config_names_its_fault(main, error_of, content, cause):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/mine.yaml").write_bytes(content)
    assert cause in error_of(main, "--config-dir=mine", "experiment=mine")
