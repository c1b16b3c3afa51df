"""Each compared method beside its published steps, written out in NumPy."""

import runpy
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch

import lrtc
from lrtc.operators.transforms import framelet
from lrtc.priors.denoisers import BandDenoiser
from lrtc.priors.registry import Registry
from lrtc.settings import METHODS

PLAIN = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "plain_solvers.py"))


@pytest.fixture(scope="module")
def case(clip):
    """The observed values span [0, 1], as the published settings assume."""
    truth = clip[:24, :28, :8]
    missing = np.random.default_rng(0).random(truth.shape) > 0.4
    return (truth - truth[~missing].min()) / np.ptp(truth[~missing]), missing


def ftnn(data, missing):
    frame = framelet(data.shape[2], 2).double().numpy()
    x, dual = data * ~missing, np.zeros((len(frame), *data.shape[:2]))
    for step in range(200):
        mu = 0.1 * 1.03**step
        z = PLAIN["_svt"](np.einsum("fb,ijb->fij", frame, x) + dual / mu, 1 / mu)
        x = np.where(missing, np.einsum("fb,fij->ijb", frame, z - dual / mu), x)
        dual += mu * (np.einsum("fb,ijb->fij", frame, x) - z)
        yield x


@pytest.mark.parametrize("name", ["tnn", "dctnn", "halrtc", "tctv", "ftnn"])
def test_a_baseline_ends_where_its_published_form_does(case, name, rms):
    truth, missing = case
    mean = truth[~missing].mean()
    *_, reference = islice((PLAIN["SOLVERS"] | {"ftnn": ftnn})[name](truth - mean, missing), 200)
    result = lrtc.complete(truth, missing, name, bounds=(-9, 9))
    assert result.converged
    assert rms(result.data, reference + mean, missing) < 0.12 * rms(
        reference + mean, truth, missing
    )


def test_dp3lrtc_is_the_mean_of_thresholding_and_denoising(case):
    truth, missing = case
    denoiser = BandDenoiser(Registry(torch.device("cpu")).network("denoiser"))
    mu, sigma, mean = 2.0, 0.25, truth[~missing].mean()
    method = replace(METHODS["dp3lrtc"], mu=mu, sigma=sigma, iterations=1)
    once = lrtc.complete(truth, missing, method, bounds=(-9, 9)).data
    start = lrtc.complete(truth, missing, "inpaint", prior=lambda estimate, _: estimate).data
    low_rank = mean + PLAIN["_fourier_svt"](start - mean, 1 / mu)
    denoised = denoiser(torch.tensor(start).float().movedim(2, 0), sigma).movedim(0, 2).numpy()
    np.testing.assert_allclose(once[missing], (low_rank + denoised)[missing] / 2, atol=5e-3)


def test_dp3lrtc_does_not_lose_to_tnn_under_a_still_camera(clip, rms):
    rng = np.random.default_rng(0)
    still = clip[:24, :24, :1] + rng.normal(0, 0.02, (24, 24, 16))
    missing = rng.random(still.shape) > 0.2
    ours, tnn = (
        rms(lrtc.complete(still, missing, method).data, still, missing)
        for method in (replace(METHODS["dp3lrtc"], iterations=50), "tnn")
    )
    assert ours < tnn
