import pytest
import torch
from skimage.metrics import structural_similarity

from picec.metrics import image as metrics

REFERENCE = {
    "data_range": 1,
    "channel_axis": 0,
    "gaussian_weights": True,
    "use_sample_covariance": False,
}


def test_psnr_is_per_image_and_not_pooled():
    truth = torch.zeros(2, 3, 4, 4)
    result = truth + torch.tensor([0.01, 0.1])[:, None, None, None]
    assert metrics.psnr(result, truth).tolist() == pytest.approx([40, 20])


def test_hole_scores_ignore_the_rest():
    truth, hole = torch.zeros(1, 3, 4, 4), torch.eye(4, dtype=torch.bool)[None, None]
    result = torch.where(hole, 0.1, 0.9).expand_as(truth)
    assert metrics.psnr(result, truth, hole).item() == pytest.approx(20)
    assert metrics.l1(result, truth, hole).item() == pytest.approx(0.1)


def test_ssim_is_the_reference_even_under_autocast(photo):
    truth = torch.tensor(photo[:64, :64]).permute(2, 0, 1)[None] / 255
    result = truth.roll(1, dims=-1)
    expected = structural_similarity(*(x[0].numpy() for x in (result, truth)), **REFERENCE)
    with torch.autocast("cpu"):
        assert metrics.ssim(result, truth).item() == pytest.approx(expected, abs=1e-4)


def test_the_holes_ssim_is_the_mean_of_the_reference_map_there(photo, hole):
    truth = torch.tensor(photo).permute(2, 0, 1)[None] / 255
    where = torch.tensor(hole)[None, None]
    result = torch.where(where, truth.roll(2, dims=-1), truth)
    _, similarity = structural_similarity(
        *(x[0].numpy() for x in (result, truth)), **REFERENCE, full=True
    )
    expected = similarity[:, 5:-5, 5:-5][:, hole[5:-5, 5:-5]].mean()
    assert metrics.ssim(result, truth, where).item() == pytest.approx(expected, abs=1e-4)


def test_edge_scores_count_only_the_hole_and_honour_the_tolerance():
    true, drawn = torch.zeros(2, 1, 1, 8, 8)
    true[..., 2] = 1
    drawn[..., :2, 2] = drawn[..., 2, 3] = drawn[..., 6:, :] = 0.9
    hole = (torch.arange(8) < 4)[:, None].expand(1, 1, 8, 8)
    exact = {name: value.item() for name, value in metrics.edge_scores(drawn, true, hole).items()}
    assert exact == pytest.approx({"precision": 2 / 3, "recall": 1 / 2, "f1": 4 / 7})
    assert metrics.edge_scores(drawn, true, hole, tolerance=1)["f1"].tolist() == [1]
