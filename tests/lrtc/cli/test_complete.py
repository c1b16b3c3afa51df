from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lrtc
from lrtc.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, photo, hole):
    monkeypatch.chdir(tmp_path)
    np.save("data.npy", photo)
    np.save("observed.npy", ~np.dstack([hole] * 3))
    Image.fromarray(photo).save("data.png")
    Image.fromarray(hole).save("missing.png")


@pytest.mark.parametrize("method", ["dap", "tnn", "inpaint"])
def test_arrays_and_images_give_what_python_gives(photo, hole, method):
    main(f"complete data.npy --observed observed.npy -o out.npy --method {method}".split())
    main(f"complete data.png --missing missing.png -o out.png --method {method}".split())
    expected = lrtc.complete(photo, hole, method).data
    np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)
    with Image.open("out.png") as image:
        np.testing.assert_array_equal(image, expected)


def test_weights_from_training_are_used(trained_run, photo, hole):
    weights = trained_run / "weights.safetensors"
    main(f"complete data.npy --missing missing.png -o out.npy --weights {weights}".split())
    np.testing.assert_array_equal(
        np.load("out.npy"), lrtc.complete(photo, hole, weights=weights).data
    )
    assert (np.load("out.npy") != lrtc.complete(photo, hole).data).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.npy -o out.npy", "gone.npy: No such file"),
        ("data.npy --missing small.npy -o out.npy", "the mask has the shape (4, 4)"),
        ("small.npy --missing small.npy -o out.npy", "every entry is missing"),
        ("cut.npy -o out.npy", "cut.npy: it is truncated"),
        ("objects.npy -o out.npy", "not a NumPy array of numbers"),
        ("data.doc -o out.npy", "data.doc: expected .npy, .npz"),
        ("small.npy -o out.png", "cannot hold float64"),
        ("data.npy -o data.npy --overwrite", "also an input"),
        ("data.npy -o out.npy --method magic", "invalid choice"),
        ("data.npy -o out.npy --trust 1 --method tnn", "a setting of dap"),
        ("data.npy -o out.npy --prior data.png", "not an ONNX model"),
        ("data.npy -o out.npy --preview data.png", "exists"),
        ("data.npy -o out.npy --trust 2", "from 0 to 1"),
        ("data.npy -o out.npy --missing a --observed b", "not allowed with"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(error_of, arguments, cause):
    np.save("small.npy", np.ones((4, 4)))
    np.save("objects.npy", np.array([[{}]]))
    Path("cut.npy").write_bytes(Path("data.npy").read_bytes()[:999])
    Path("data.doc").touch()
    before = set(Path().iterdir())
    assert cause in error_of(main, "complete", *arguments.split())
    assert set(Path().iterdir()) == before


def test_a_marker_value_and_a_preview(photo, hole, capsys):
    np.save("marked.npy", np.where(hole[..., None], np.int16(-999), photo))
    main(["complete", "marked.npy", "--missing-value", "-999", "-o=out.npy", "--preview=seen.png"])
    assert "estimated RMS error" in capsys.readouterr().out
    expected = lrtc.complete(photo.astype(np.int16), hole).data
    np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)
    assert (np.array(Image.open("seen.png")) == (255, 0, 255)).all(axis=2).sum() >= hole.sum()
