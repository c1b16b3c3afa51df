import torch

from lrtc.demo import sample_video
from lrtc.priors.motion import MotionPrior


def grey_fill(estimate, missing, channels=1):
    assert estimate.shape == missing.shape == (channels, 60, 80)
    return torch.where(missing, 0.25, estimate)


def video(frames):
    return torch.from_numpy(sample_video(frames)[30:90, 50:130] / 255).float().movedim(2, 0)


def test_channels_follow_each_other_within_a_frame():
    data = (video(5)[:, None] * torch.tensor([1, 0.5])[:, None, None]).flatten(0, 1)
    missing = torch.zeros_like(data, dtype=torch.bool)
    missing[3, 20:35, 30:50] = missing[6:8] = True
    fill = MotionPrior(grey_fill)(data.masked_fill(missing, torch.nan), missing, 2)
    assert torch.equal(fill[~missing], data[~missing])
    assert (fill - data)[missing].square().mean().sqrt() < 0.02


def test_the_deviation_is_largest_where_no_frame_saw():
    data = video(1).repeat(5, 1, 1)
    missing = torch.zeros_like(data, dtype=torch.bool)
    missing[:, 10:25, 10:25] = missing[2, 35:50, 50:65] = True
    fill, deviation = MotionPrior(grey_fill).with_deviation(data, missing)
    assert torch.allclose(fill[:, 10:25, 10:25], torch.tensor(0.25), atol=1e-3)
    assert deviation[:, 10:25, 10:25].min() > 10 * deviation[2, 35:50, 50:65].max() > 0
    assert not deviation[~missing].any()


def test_three_bands_with_the_same_holes_are_one_picture():
    data, asked = video(3), []
    missing = torch.zeros_like(data, dtype=torch.bool)
    missing[:, 10:25, 10:25] = True
    MotionPrior(lambda picture, *_: asked.append(len(picture)) or picture)(data, missing)
    assert asked == [3]
