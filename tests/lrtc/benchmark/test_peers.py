import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrtc.benchmark.peers import PEERS, run_peer
from lrtc.problem.patterns import PATTERNS
from picec.data.samples import sample_square

GREY = sample_square("astronaut", 192).mean(axis=2).astype("f4") / 255
PAN = np.dstack([GREY[20 + k : 116 + k, 3 * k : 3 * k + 128] for k in range(16)])


def hidden(pattern, data):
    mask = PATTERNS[pattern](data.shape, np.random.default_rng(0))
    return np.broadcast_to(np.atleast_3d(mask), data.shape)


def test_aligning_recovers_what_other_frames_of_a_pan_saw():
    missing = hidden("walker", PAN[..., ::-1])
    error = np.abs(run_peer("align_copy", PAN, missing) - PAN)[missing]
    assert error.mean() < 0.01


def test_the_spline_is_exact_for_a_cubic():
    data = np.random.default_rng(0).random((5, 4, 1)) * np.linspace(-1, 1, 12) ** 3
    missing = hidden("lost_bands", data) | (np.arange(12) == np.arange(1, 5)[:, None])
    np.testing.assert_allclose(run_peer("spline", data, missing), data, atol=1e-9)


def test_regression_is_exact_for_mixtures_of_a_few_spectra():
    rng = np.random.default_rng(0)
    data = rng.random((20, 20, 3)) @ rng.random((3, 7)) / 4 + rng.random(7) / 4
    missing = hidden("dead_stripe", data)
    np.testing.assert_allclose(run_peer("regression", data, missing), data, atol=1e-4)


@pytest.mark.parametrize("peer", PEERS)
@given(st.tuples(*[st.integers(3, 20)] * 3), st.sampled_from(list(PATTERNS)))
def test_a_peer_keeps_what_is_known_and_never_sees_the_rest(peer, shape, pattern):
    data = PAN[: shape[0], : shape[1], : shape[2]]
    if not (missing := hidden(pattern, data)).all():
        result = run_peer(peer, data, missing)
        assert np.isfinite(result).all()
        np.testing.assert_array_equal(result[~missing], data[~missing])
        np.testing.assert_array_equal(result, run_peer(peer, data + missing, missing))
