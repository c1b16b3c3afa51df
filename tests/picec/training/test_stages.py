import copy
import csv
import os
import shutil
import signal
from dataclasses import replace

import pytest
import torch
from torch.utils.data import default_collate

from picec import InputError
from picec.data.datamodule import PhotoData, RandomExamples
from picec.experiments.records import Run
from picec.losses import terms as losses
from picec.losses.perceptual import Perceptual
from picec.networks.model import GENERATORS, PATHS, PicEC
from picec.networks.paper import Paper
from picec.networks.weights import load_model, read_checkpoint
from picec.training.fit import fit
from picec.training.gan import GANModule
from picec.training.muon import Muon
from picec.training.run import train
from picec.training.schedules import adversarial_weight, learning_rate
from picec.training.settings import Adversary, StageSettings
from picec.training.stages import STAGES

ADVERSARIAL = {"adversarial", "discriminator", "adversarial_weight", "lr"}
PACE = {"images_per_second", "data_wait"}


def assert_same_weights(first, second):
    torch.testing.assert_close(
        *(load_model(run).state_dict() for run in (first, second)), rtol=0, atol=0
    )


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("edge", {"focal", "matching"}),
        ("color", {"color", "matching"}),
        ("completion", {"pixel", "perceptual"}),
        ("joint", {"focal", "color", "pixel", "perceptual"}),
    ],
)
def test_each_stage_has_its_losses_and_three_discriminator_updates_a_step(trained_run, name, terms):
    with (trained_run / name / "version_0/metrics.csv").open() as file:
        columns = {column.partition("/")[2] for column in next(csv.reader(file))}
    assert {c for c in columns if c and not c.startswith("val_")} == terms | ADVERSARIAL | PACE
    checkpoint = read_checkpoint(trained_run / name / "latest.ckpt")
    updates = [state["state"][0]["step"] for state in checkpoint["optimizer_states"]]
    assert (checkpoint["global_step"], updates) == (4, [4, 12])


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_changes_only_its_generators_with_one_pass_a_step(recipe, tmp_path, name):
    setup = recipe("model=paper", "model.width=4", "model.blocks=1", "data.size=32", "trainer=cpu")
    model = PicEC(setup.model)
    model.trained = set(GENERATORS)
    before, passes = copy.deepcopy(model.state_dict()), []
    stage = STAGES[name](model, StageSettings(steps=2, adversary=Adversary(width=4)))
    model.get_submodule(stage.trains[-1]).register_forward_hook(
        lambda *_: passes.append(torch.is_grad_enabled())
    )
    fit(stage, PhotoData(setup.data, setup.masks, 2), setup.trainer, tmp_path)
    after = model.state_dict()
    changed = {key.partition(".")[0] for key in before if not torch.equal(before[key], after[key])}
    assert changed == (set(GENERATORS) if name == "joint" else {name})
    assert sum(passes) == 2


@pytest.mark.parametrize("name", ["edge", "color", "completion"])
def test_a_stage_can_overfit_eight_examples(tiny, tmp_path, monkeypatch, name):
    setup = tiny("model.widths=[16,16,16,16]", "model.guide_widths=[16,16,16,16]")
    data = PhotoData(setup.data, setup.masks)
    eight = [data.train_set[index] for index in range(8)]
    monkeypatch.setattr(RandomExamples, "__getitem__", lambda _, index: eight[index % 8])
    settings = StageSettings(steps=80, optimizer="muon", lr=6e-3, decay=0.5)
    torch.manual_seed(0)
    stage = STAGES[name](PicEC(setup.model), replace(settings, adversary=Adversary(enabled=False)))
    [before] = stage.generate(default_collate(eight)).losses.values()
    fit(stage, data, setup.trainer, tmp_path)
    [after] = stage.generate(default_collate(eight)).losses.values()
    assert after < 0.6 * before


def test_the_joint_stage_takes_over_d3(tiny, tmp_path):
    train(
        tiny("stages=[completion,joint]", "trainer.max_steps=1", "stage.joint.adversary.lr=0"),
        Run(tmp_path),
    )
    first, second = (
        read_checkpoint(tmp_path / name / "latest.ckpt") for name in ("completion", "joint")
    )
    key = "discriminator.output.weight"
    assert torch.equal(first["state_dict"][key], second["state_dict"][key])


@pytest.mark.parametrize("stop", [("color", 1), ("completion", 3), ("joint", 0)])
def test_a_stopped_run_resumes_to_the_same_bits(tiny, trained_run, tmp_path, monkeypatch, stop):
    step = GANModule.training_step

    def interrupted(self, batch, index):
        if (self.name, self.global_step) == stop:
            os.kill(os.getpid(), signal.SIGTERM)
        step(self, batch, index)

    handler = signal.getsignal(signal.SIGINT)
    with monkeypatch.context() as patch:
        patch.setattr(GANModule, "training_step", interrupted)
        with pytest.raises(SystemExit, match="143"):
            train(tiny("trainer.max_steps=4"), Run(tmp_path))
    assert signal.getsignal(signal.SIGINT) is handler
    assert read_checkpoint(tmp_path / stop[0] / "latest.ckpt")["global_step"] == stop[1] + 1
    train(tiny("trainer.max_steps=4"), Run(tmp_path))
    assert_same_weights(tmp_path, trained_run)


def test_stages_run_apart_equal_the_whole_recipe(tiny, trained_run, tmp_path):
    for name in ("edge", "color"):
        train(tiny("trainer.max_steps=4", f"stages=[{name}]"), Run(tmp_path / name))
    init = f"init=[{tmp_path}/edge,{tmp_path}/color]"
    train(tiny("trainer.max_steps=4", "stages=[completion,joint]", init), Run(tmp_path / "rest"))
    assert_same_weights(tmp_path / "rest", trained_run)


def test_a_loss_that_is_not_finite_stops_the_run_by_name(tiny, tmp_path, monkeypatch):
    focal, factors = losses.focal, iter([1, 1, torch.nan])
    monkeypatch.setattr(losses, "focal", lambda *arguments: focal(*arguments) * next(factors))
    with pytest.raises(InputError, match="focal loss is nan at step 2"):
        train(tiny("trainer.save_every=1"), Run(tmp_path))
    assert read_checkpoint(tmp_path / "edge/latest.ckpt")["global_step"] == 2


@pytest.mark.parametrize("change", ["optimizer=muon", "adversary.width=4", "adversary.enabled=no"])
def test_a_begun_stage_keeps_its_optimizer_and_discriminator(tiny, trained_run, tmp_path, change):
    shutil.copytree(trained_run / "edge", tmp_path / "edge")
    with pytest.raises(InputError, match="has begun keeps"):
        train(tiny("stages=[edge]", f"stage.edge.{change}"), Run(tmp_path))


def test_scores_under_the_papers_protocol_are_labelled(tiny, trained_run, tmp_path):
    train(tiny("stages=[edge]", "trainer.max_steps=1", "data.leaking_maps=true"), Run(tmp_path))
    assert "leaking_maps" in (tmp_path / "scores.json").read_text()
    assert "leaking_maps" not in (trained_run / "scores.json").read_text()


def test_schedules():
    weights = [adversarial_weight(Adversary(), progress) for progress in (0, 0.25, 0.5, 0.75, 1)]
    assert weights == pytest.approx([0.001, 0.001, 0.001**0.5, 1, 1])
    stage = StageSettings(steps=100, lr=1, warmup=3, decay=0.5)
    assert [learning_rate(stage, step) for step in (0, 3, 50, 75)] == [0.25, 1, 1, 0.5]


def test_muon_keeps_its_direction_and_takes_a_scalar():
    scalar = torch.zeros((), requires_grad=True)
    optimizer = Muon([scalar], lr=0.01)
    for gradient in (10.0, -1.0):
        scalar.grad = torch.tensor(gradient)
        optimizer.step()
    assert scalar.item() == pytest.approx(-2 * 0.2 * 0.01, rel=0.01)


def test_muon_steps_alike_in_strong_and_weak_directions():
    kernel = torch.zeros(2, 2, 1, 1, requires_grad=True)
    kernel.grad = torch.tensor([[30.0, 0], [0, -1]])[..., None, None]
    Muon([kernel], lr=1).step()
    steps = kernel.detach().flatten() / (0.2 * 2**0.5)
    assert steps.tolist() == pytest.approx([-1, 0, 0, 1], abs=0.35)


@pytest.fixture(scope="module")
def batch(tiny):
    setup = tiny()
    examples = PhotoData(setup.data, setup.masks).train_set
    return default_collate([examples[index] for index in range(4)])


def stage_of(name, trained=GENERATORS, **settings):
    torch.manual_seed(0)
    model = PicEC(Paper(width=4, blocks=0)).eval()
    model.trained = set(trained)
    settings = StageSettings(**{"adversary": Adversary(width=4)} | settings)
    return STAGES[name](model, settings, Perceptual("untrained", ["relu1_1", "relu2_1"]), "fp32")


@pytest.mark.parametrize(
    ("name", "layer"),
    [("edge", "edges"), ("color", "colors"), ("completion", "image"), ("joint", "image")],
)
def test_the_truth_is_real_and_the_composite_is_fake(batch, name, layer):
    stage = stage_of(name, true_maps=0)
    generated, truth = stage.generate(batch), getattr(batch.truth, layer)
    [real], [fake] = generated.real, generated.fake
    composite = getattr(stage.model(batch.known, batch.hole), layer)
    assert torch.equal(real[:, : truth.shape[1]], truth)
    assert torch.equal(fake[:, : truth.shape[1]], composite)


def test_the_direct_losses_compare_each_prediction_with_its_truth(batch):
    stage, (known, truth, hole) = stage_of("joint", true_maps=0), batch
    edges, colors = stage.model.edges(known, hole), stage.model.colors(known, hole)
    image = stage.model.image(known, edges.composite, colors.composite, hole)
    expected = {
        "focal": losses.focal(edges.raw, truth.edges, hole),
        "color": losses.pixel(colors.raw, truth.colors, hole),
        "pixel": losses.pixel(image.raw, truth.image, hole),
        "perceptual": stage.perceptual(image.composite, truth.image),
    }
    terms = stage.generate(batch).losses
    torch.testing.assert_close(terms, expected)
    guides = [stage.model.edge.output.bias, stage.model.color.output.bias]
    assert all(gradient.any() for gradient in torch.autograd.grad(terms["pixel"], guides))


@pytest.mark.parametrize(
    ("true_maps", "trained", "shares"),
    [(0, PATHS, [0, 0]), (0.25, PATHS, [0.25, 0.25]), (1, PATHS, [1, 1]), (0, ["edge"], [0, 1])],
)
def test_g3_gets_its_share_of_true_maps(batch, true_maps, trained, shares):
    stage, seen = stage_of("completion", trained, true_maps=true_maps), []
    truth = torch.cat([batch.truth.edges, batch.truth.colors], dim=1)
    stage.model.completion.register_forward_pre_hook(lambda _, x: seen.append(x[1] == truth))
    stage.micro_batches = 15
    for _ in stage.split(batch.hole):
        stage.generate(batch)
    true = torch.cat(seen).flatten(2).all(dim=2).float()
    assert true.mean(dim=0)[:2].tolist() == pytest.approx(shares, abs=0.12)
    assert true_maps != 0.25 or not torch.equal(seen[0], seen[1])


def test_the_feature_discriminator_sees_each_picture_with_its_own_features(batch):
    stage = stage_of("completion", adversary=Adversary(kind="features", width=4))
    generated = stage.generate(batch)
    for picture, features in (generated.real, generated.fake):
        assert torch.equal(features, stage.perceptual.features(picture)[1])
    [scores] = stage.discriminator(*generated.fake)
    assert scores.shape == (4, 2, 4, 4)
    assert all(x.any() for x in torch.autograd.grad(scores.sum(), generated.fake))


def test_feature_matching_compares_the_fake_with_the_real(batch):
    stage = stage_of("color")
    generated, discriminator = stage.generate(batch), stage.discriminator
    terms = stage._adversarial_losses(discriminator, generated)
    assert discriminator.training
    fake, real = (discriminator.eval()(*x) for x in (generated.fake, generated.real))
    assert terms["matching"] == losses.feature_distance(fake, real) > 0
    assert terms["adversarial"] == losses.generator_adversarial(fake[-1])


@pytest.mark.parametrize("experiment", ["polish", "polish_cpu"])
def test_the_polishing_recipes_resume_to_the_same_bits(recipe, tmp_path, monkeypatch, experiment):
    """With noise, a feature discriminator, accumulation, averaging and, for one, the ring."""
    monkeypatch.setattr("picec.training.callbacks.write_curves", lambda _: None)
    monkeypatch.setattr("picec.data.ring.CAPACITY", 2)
    small = ["data.size=32", "data.root=null", "trainer=cpu", "logger=disabled", "init=null"]
    small += ["perceptual.backbone=untrained", "perceptual.layers=[relu1_1,relu2_1,relu5_1]"]
    small += ["model.widths=[8,8,32,32]", "model.guide_widths=[8,8,8,32]"]
    small += ["stage.joint.batch_size=2", "trainer.accumulate_grad_batches=2"]
    small += ["stage.joint.decay=0", "stage.joint.adversary.first_weight=0.4"]
    for folder, steps in (("whole", 3), ("parts", 2), ("parts", 3)):
        setup = recipe(f"experiment={experiment}", *small, f"trainer.max_steps={steps}")
        train(setup, Run(tmp_path / folder))
    assert_same_weights(tmp_path / "whole", tmp_path / "parts")
