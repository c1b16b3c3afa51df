import huggingface_hub
import numpy as np
import onnx
import pytest
from PIL import Image

from picec import Inpainter, InputError
from picec.cli.main import main

# Each stand-in reads `picture` in [-1, 1] and `known` from its inputs, and blurs what is known.
MI_GAN = "half, picture = Split <axis = 1> (x, one_three) known = Add (half, a_half)"
DEEPFILL = """raw, ones, hole = Split <axis = 1> (x, three_one_one)
    known = Sub (ones, hole) picture = Identity (raw)"""
LAMA = "known = Sub (one, mask) moved = Sub (image, a_half) picture = Div (moved, a_half)"
INTERFACES = {
    "mi-gan": ("float[1, 4, 128, 128] x", MI_GAN),
    "deepfill": ("float[1, 5, H, W] x", DEEPFILL),
    "lama": ("float[1, 3, 128, 128] image, float[1, 1, 128, 128] mask", LAMA),
}


def stand_in(path, interface="lama"):
    inputs, reading = INTERFACES[interface]
    pool = "AveragePool <kernel_shape = [9, 9], pads = [4, 4, 4, 4]>"
    text = f"""<ir_version: 8, opset_import: ["": 17]>
        blur ({inputs}) => (float[1, 3, H, W] y)
        <float one = {{1.0}}, float a_half = {{0.5}}, float tiny = {{0.000001}},
         int64[2] one_three = {{1, 3}}, int64[3] three_one_one = {{3, 1, 1}}> {{
            {reading}
            seen = Mul (picture, known)  total = {pool} (seen)  weight = {pool} (known)
            safe = Add (weight, tiny)  ratio = Div (total, safe)
            low = Neg (one)  y = Clip (ratio, low, one)
        }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize("interface", INTERFACES)
def test_a_published_interface_works_in_our_tiles(tmp_path, interface):
    rows, columns = np.mgrid[:300, :900]
    photo = np.dstack([rows / 1.5, columns / 4, 128 + 90 * np.sin(columns / 20)]).astype(np.uint8)
    hole = (np.abs(rows - columns / 3) < 2) | (columns == 450)
    inpainter = Inpainter.load(stand_in(tmp_path / "model.onnx", interface))
    result = inpainter(np.where(hole[..., None], np.uint8(255), photo), hole)
    np.testing.assert_array_equal(result[~hole], photo[~hole])
    assert np.abs(result.astype(int) - photo)[hole].mean() < 2


def test_the_command_takes_one_but_gives_no_maps(tmp_path, photo, hole, error_of):
    files = [tmp_path / "photo.png", tmp_path / "mask.png"]
    for pixels, path in zip((photo, hole), files, strict=True):
        Image.fromarray(pixels).save(path)
    model = stand_in(tmp_path / "model.ONNX")
    line = ["inpaint", *map(str, files), "--weights", str(model), "-o"]
    main([*line, str(tmp_path / "out.png")])
    inpainter = Inpainter.load(model)
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), inpainter(photo, hole))
    assert "no edge or colour maps" in error_of(main, *line, tmp_path / "b.png", "--save-maps")
    with pytest.raises(InputError, match="cannot follow drawn edges"):
        inpainter(photo, hole, edges=np.eye(128))


def test_a_name_is_looked_up_on_the_hub_and_a_local_path_never(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files, asked = {"a/one": ["README.md", "m.onnx"], "a/two": ["m.onnx", "n.onnx"]}, []

    def download(*name):
        asked.append(name)
        return stand_in(tmp_path / "cached.onnx")

    monkeypatch.setattr(huggingface_hub, "list_repo_files", files.__getitem__)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    for name in ("a/one", "a/two/n.onnx"):
        assert not Inpainter.load(name).network.guided
    (tmp_path / "outputs").mkdir()
    for name, message in {
        "a/two": "name one of a/two/m.onnx, a/two/n.onnx",
        "a/none": "huggingface.co does not give it",
        "outputs/slip": "no such weight file",
        "runs/w.safetensors": "no such weight file",
    }.items():
        with pytest.raises(InputError, match=message):
            Inpainter.load(name)
    assert asked == [("a/one", "m.onnx"), ("a/two", "n.onnx")]
