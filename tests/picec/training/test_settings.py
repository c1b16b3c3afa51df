import pytest

from picec import InputError
from picec.experiments.inert import refuse_inert


@pytest.mark.parametrize(
    "overrides",
    [
        "stage.edge.betas=[0,0.9]",
        "stages=[edge] stage.color.lr=1",
        "trainer.max_steps=5 stage.joint.steps=9",
        "data.size=64 stage.edge.crop=96",
        "stage.color.true_maps=0.5",
        "stages=[completion] stage.completion.true_maps=0.5",
        "stage.joint.weights.matching=1",
        "stage.edge.adversary.enabled=false stage.edge.adversary.updates=2",
        "stage.edge.adversary.enabled=false stage.edge.weights.matching=2",
        "model=paper stage.joint.adversary.rise=[0,1]",
        "stages=[completion] perceptual.normalized=true",
        "trainer.devices=2 trainer.side_by_side=true",
    ],
)
def test_a_setting_that_cannot_act_is_refused(recipe, overrides):
    *others, last = overrides.split()
    inert = recipe(*others, last).inert()
    refuse_inert(inert, others)
    with pytest.raises(InputError, match=f"{last.partition('=')[0]} cannot act"):
        refuse_inert(inert, [last])


@pytest.mark.parametrize(
    ("overrides", "updates"),
    [
        ([], [3, 3, 3, 3]),
        (["+ablation=one_update"], [1, 1, 1, 1]),
        (["experiment=ablations"], [3, 3, 3, 3]),
        (["experiment=shipped", "data.root=x"], [0, 0, 0, 1]),
    ],
)
def test_only_a_named_recipe_departs_from_three_updates(recipe, overrides, updates):
    stages = vars(recipe(*overrides).stage).values()
    assert [stage.adversary.enabled * stage.adversary.updates for stage in stages] == updates
