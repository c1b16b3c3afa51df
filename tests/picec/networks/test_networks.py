import pytest
import torch
from torch import nn
from torch.nn.utils import parametrize
from torch.utils.flop_counter import FlopCounterMode

from picec.guides.inputs import Layers
from picec.networks.discriminator import PatchDiscriminator
from picec.networks.light import Light
from picec.networks.model import PicEC
from picec.networks.paper import Paper, upsampled_convolution
from picec.networks.weights import load_model


def convolutions(network):
    return [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]


def table(network):
    return [
        (c.kernel_size[0], c.dilation[0], c.stride[0], c.out_channels)
        for c in convolutions(network)
    ]


def multiply_adds(model):
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        known = Layers(*(torch.zeros(1, channels, 256, 256) for channels in (3, 1, 3)))
        model.to("meta").eval()(known, torch.zeros(1, 1, 256, 256, dtype=torch.bool))
    return counter.get_total_flops() / 2


@pytest.fixture(scope="module")
def paper():
    return PicEC(Paper())


@pytest.mark.parametrize(("name", "outputs"), [("edge", 1), ("color", 3), ("completion", 3)])
def test_generators_are_table_1(paper, name, outputs):
    generator = paper.get_submodule(name)
    encoder = [(7, 1, 1, 64), (4, 1, 2, 128), (4, 1, 2, 256)]
    blocks = [(3, 2, 1, 256), (3, 1, 1, 256)] * 8
    decoder = [(3, 1, 1, 128), (3, 1, 1, 64), (7, 1, 1, outputs)]
    assert table(generator) == encoder + blocks + decoder
    assert [parametrize.is_parametrized(c) for c in convolutions(generator)] == [True] * 21 + [
        False
    ]
    assert sum(isinstance(layer, nn.GroupNorm) for layer in generator.modules()) == 21
    assert sum(p.numel() for p in generator.parameters()) == pytest.approx(10.5e6, rel=0.01)


def test_only_g3s_decoder_takes_the_maps(paper):
    assert [c.in_channels for c in convolutions(paper.completion.decoder)] == [256 + 4, 128 + 4]
    assert [c.in_channels for c in convolutions(paper.color.decoder)] == [256, 128]


def test_the_discriminator_is_table_2():
    discriminator = PatchDiscriminator(3)
    expected = [(4, 1, 2, 64), (4, 1, 2, 128), (4, 1, 2, 256), (4, 1, 1, 512), (4, 1, 1, 1)]
    assert table(discriminator) == expected
    *hidden, scores = discriminator(torch.rand(1, 3, 256, 256))
    assert len(hidden) == 4
    assert scores.shape == (1, 1, 30, 30)
    assert 0 < scores.min() < scores.max() < 1


def test_costs_at_256_px():
    assert multiply_adds(PicEC(Paper())) == pytest.approx(148e9, rel=0.02)  # 163e9 unfolded
    assert multiply_adds(PicEC(Light())) <= 5.5e9


def test_the_shipped_model_is_the_light_preset(recipe):
    assert load_model().architecture == recipe("model=light").model == Light()


def test_folded_upsampling_is_nearest_neighbours_and_a_convolution():
    torch.manual_seed(0)
    x, maps, kernel = torch.randn(2, 5, 4, 7), torch.randn(2, 3, 8, 14), torch.randn(6, 8, 3, 3)
    doubled = torch.cat([x.repeat_interleave(2, 2).repeat_interleave(2, 3), maps], dim=1)
    expected = torch.conv2d(torch.nn.ReflectionPad2d(1)(doubled), kernel)
    torch.testing.assert_close(upsampled_convolution(x, maps, kernel), expected, atol=1e-4, rtol=0)


def random_layers(seed, side=32):
    random = torch.Generator().manual_seed(seed)
    return Layers(*(torch.rand(1, n, side, side, generator=random) for n in (3, 1, 3)))


HOLE = torch.zeros(1, 1, 32, 32, dtype=torch.bool)
HOLE[..., 8:24, 4:20] = True


@pytest.mark.parametrize("paths", [["edge", "color"], ["edge"], ["color"], []])
def test_g3_sees_the_maps_of_its_paths_and_no_others(paths):
    model = PicEC(Paper(width=4, blocks=0, paths=paths)).eval()
    known, other = random_layers(0), random_layers(1)
    plain = model.image(known, known.edges, known.colors, HOLE).raw
    changed = {"edge": (other.edges, known.colors), "color": (known.edges, other.colors)}
    for path, maps in changed.items():
        assert torch.equal(model.image(known, *maps, HOLE).raw, plain) == (path not in paths)


def test_composites_keep_what_is_known_and_stay_in_range():
    torch.manual_seed(0)
    model, known = PicEC(Paper(width=4, blocks=0)).eval(), random_layers(0)
    for generator in (model.color, model.completion):
        generator.register_forward_hook(lambda _, __, output: 20 * output - 10)
    for result, given in zip(model(known, HOLE), known, strict=True):
        assert torch.equal(result * ~HOLE, given * ~HOLE)
        assert not torch.equal(result, given)
        assert 0 <= result.min() <= result.max() <= 1


def test_the_light_generators_pass_known_pixels_through():
    model, known = load_model(), random_layers(0)
    assert torch.equal(model.colors(known, HOLE).raw * ~HOLE, known.colors * ~HOLE)
    assert torch.equal(model.image(known, *known[1:], HOLE).raw * ~HOLE, known.image * ~HOLE)


def test_the_papers_generators_see_nothing_of_the_smooth_fill():
    model, known, other = PicEC(Paper(width=4, blocks=0)).eval(), *map(random_layers, (0, 1))
    filled = Layers(*(torch.where(HOLE, a, b) for a, b in zip(other, known, strict=True)))
    torch.testing.assert_close(model(filled._replace(edges=known.edges), HOLE), model(known, HOLE))
