import tracemalloc
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from spectral.io import envi

from picec.errors import InputError


def test_settings_reach_the_solver(lrtc_complete, sample):
    np.save("a.npy", np.moveaxis(sample.grey, 2, 0))
    lrtc_complete("a.npy -o b.npy --missing hole.png --band-axis 0 --period 4 --bounds -inf -1e3")
    [call] = lrtc_complete.calls
    assert (call.band_axis, call.period, call.bounds) == ((0,), 4, (-np.inf, -1000))
    assert (call.missing == sample.hole).all()


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.usefixtures("in_pieces")
def test_a_large_file_is_never_in_memory(lrtc_complete, capsys, monkeypatch, order):
    monkeypatch.setattr("lrtc.pieces.lazy.BLOCK_ENTRIES", 50_000)
    truth = np.broadcast_to(np.arange(40, dtype=">f8"), (200, 300, 40))
    values = truth.copy(order)
    values[3, 4, 5] = values[150:153, 290, 30] = np.nan
    np.save("a.npy", values)
    lrtc_complete("a.npy -o warm.npy")
    tracemalloc.start()
    lrtc_complete("a.npy -o b.npy --uncertainty u.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 5
    assert "b.npy: filled 4 entries; estimated RMS error 1.5" in capsys.readouterr().out
    np.testing.assert_array_equal(np.load("b.npy"), truth, strict=True)
    np.testing.assert_array_equal(np.load("u.npy"), 1.5 * np.isnan(values))


@pytest.mark.usefixtures("in_pieces")
def test_a_piece_that_fails_leaves_nothing(lrtc_complete, sample, monkeypatch):
    from lrtc import completion

    solves = iter([completion.complete])

    def once(*arguments, **settings):
        if solve := next(solves, None):
            return solve(*arguments, **settings)
        raise InputError("it failed")

    monkeypatch.setattr(completion, "complete", once)
    np.save("a.npy", sample.color)
    with pytest.raises(SystemExit):
        lrtc_complete("a.npy -o b.npy --missing hole.png")
    assert len(lrtc_complete.calls) == 1
    assert sorted(path.name for path in Path().iterdir()) == ["a.npy", "hole.png"]


@pytest.mark.parametrize(
    ("name", "labels"), [("legend.tif", True), ("ramp.tif", None), ("a.nii", True), ("a.hdr", True)]
)
def test_the_solver_hears_of_classes_that_a_file_declares(lrtc_complete, sample, name, labels):
    codes, ramp = sample.grey // 4, np.tile(np.arange(256, dtype="u2") * 257, (3, 1))
    for file, colors in (
        ("ramp", ramp),
        ("legend", np.random.default_rng(0).permuted(ramp, axis=1)),
    ):
        tifffile.imwrite(f"{file}.tif", np.moveaxis(codes, 2, 0), colormap=colors)
    (scan := nibabel.Nifti1Image(codes, np.eye(4))).header.set_intent("label")
    scan.to_filename("a.nii")
    envi.save_classification("a.hdr", codes)
    lrtc_complete(f"{name} -o b.npy --missing hole.png")
    assert lrtc_complete.calls[0].labels is labels
