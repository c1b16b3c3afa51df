import base64
from io import BytesIO

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image

from picec.cli.main import main
from picec.web.painter import painter

DOT = {"tool": "mask", "width": 20, "points": [[64, 64]]}
KEEP = {"tool": "keep"}


@pytest.fixture
def client(inpainter):
    return painter(inpainter).test_client()


def opened(client, pixels):
    Image.fromarray(pixels).save(file := BytesIO(), "PNG")
    return f"/photos/{client.post('/photos', data=file.getvalue()).json['key']}"


def decoded(content):
    return np.array(Image.open(BytesIO(content)))


@pytest.fixture
def path(client, photo):
    return opened(client, photo)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Host": "other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, path, headers):
    assert client.post(f"{path}/view").status_code == 200
    assert client.post(f"{path}/view", headers=headers).status_code in (400, 403)
    assert client.get("/start", headers=headers).status_code in (400, 403)


def test_a_name_is_not_a_path(client, photo, tmp_path):
    Image.fromarray(photo).save(file := tmp_path / "private.png")
    assert client.post("/photos", query_string={"name": str(file)}).status_code == 400
    target = tmp_path / "written.png"
    sent = client.post("/photos", query_string={"name": str(target)}, data=file.read_bytes())
    assert sent.json["downloads"]["result"] == "written-repaired.png"
    assert not target.exists()


def test_an_oversized_upload_is_refused(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 10
    assert "larger than the limit" in client.post("/photos", data=bytes(11)).json["error"]


@pytest.mark.parametrize(
    "strokes", [5, [{}], [DOT | {"width": -1}], [DOT | {"points": []}], [DOT | {"color": "red"}]]
)
def test_bad_strokes_get_a_message(client, path, strokes):
    assert client.post(f"{path}/preview", json={"steps": strokes}).json == {
        "error": "The strokes cannot be read."
    }


def test_the_preview_shows_the_pixels_of_the_download(client, path, photo):
    steps = [DOT, KEEP, DOT | {"points": [[75, 64]]}, DOT | {"tool": "erase", "points": [[50, 64]]}]
    patches, shown = client.post(f"{path}/preview", json={"steps": steps}).json, photo.copy()
    for patch in patches:
        rgba = decoded(base64.b64decode(patch["pictures"]["result"]))
        left, top, width, height = patch["box"]
        shown[top : top + height, left : left + width][rgba[..., 3] > 0] = rgba[
            rgba[..., 3] > 0, :3
        ]
    result = client.post(f"{path}/result", json={"steps": steps}).data
    np.testing.assert_array_equal(shown, decoded(result))
    known = [patch["key"] for patch in patches]
    again = client.post(f"{path}/preview", json={"steps": steps, "known": known}).json
    assert again == [{"key": key} for key in known]


def test_a_step_costs_only_its_own_region(client, inpainter, photo, monkeypatch):
    filled, fill = [], inpainter.fill_region
    monkeypatch.setattr(inpainter, "fill_region", lambda *x: filled.append(1) or fill(*x))
    path, steps = opened(client, np.tile(photo, (4, 4, 1))), []
    far = DOT | {"points": [[400, 400]]}
    for step, fills in ((DOT, 1), (far, 2), (far | {"tool": "refill"}, 3), (KEEP, 3), (DOT, 4)):
        steps.append(step)
        client.post(f"{path}/preview", json={"steps": steps})
        assert len(filled) == fills
    assert client.post(f"{path}/result", json={"steps": steps[:2]}).status_code == 200
    assert len(filled) == 4


def test_keep_goes_on_from_the_result(client, path, inpainter, photo):
    later, expected = DOT | {"points": [[75, 64]]}, photo
    for step in (DOT, later):
        hole = decoded(client.post(f"{path}/mask", json={"steps": [step]}).data)
        expected = inpainter(expected, hole)
    result = client.post(f"{path}/result", json={"steps": [DOT, KEEP, later]}).data
    np.testing.assert_array_equal(decoded(result), expected)


def write_lab(photo, path):
    Image.fromarray(photo).convert("LAB").save(path)


def write_infrared(photo, path):
    bands = np.dstack([photo, photo[..., 0] // 9]) * np.uint16(4)
    tifffile.imwrite(path, bands, photometric="rgb", extrasamples=["unspecified"])


def write_geotiff(photo, path):
    bands = np.moveaxis(photo, 2, 0).astype("f4") * 20 + 500
    bands[:, 5:9, 5:9] = -9999
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)}
    with rasterio.open(
        path, "w", "GTiff", 128, 128, 3, dtype="float32", nodata=-9999, photometric="RGB", **place
    ) as file:
        file.write(bands)


@pytest.mark.parametrize("write", [write_lab, write_infrared, write_geotiff])
def test_other_kinds_of_tiff_look_right_and_download_as_written(client, photo, tmp_path, write):
    write(photo, source := tmp_path / "scene.tif")
    path = f"/photos/{client.post('/photos?name=scene.tif', data=source.read_bytes()).json['key']}"
    assert np.abs(decoded(client.post(f"{path}/view").data) - photo.astype(int)).mean() < 4
    mask, expected = tmp_path / "mask.png", tmp_path / "out.tif"
    mask.write_bytes(client.post(f"{path}/mask", json={"steps": [DOT]}).data)
    main(["inpaint", str(source), str(mask), "-o", str(expected), "--device=cpu"])
    for steps in ([DOT], [DOT, KEEP]):
        assert client.post(f"{path}/result", json={"steps": steps}).data == expected.read_bytes()


def test_errors_give_no_advice_for_the_command_line(client):
    tifffile.imwrite(file := BytesIO(), np.zeros((9, 9, 20), "u1"), planarconfig="contig")
    error = client.post("/photos?name=cube.tif", data=file.getvalue()).json["error"]
    assert error == "cube.tif: it has 20 bands, too many for a picture."


def test_the_photo_from_the_command_line_keeps_its_world_file(inpainter, photo, tmp_path):
    tifffile.imwrite(source := tmp_path / "map.tif", photo)
    source.with_suffix(".tfw").write_text("10\n0\n0\n-10\n505\n895\n")
    client = painter(inpainter, source).test_client()
    key = client.post("/photos?name=map.tif", data=client.get("/start/photo").data).json["key"]
    result = client.post(f"/photos/{key}/result", json={"steps": [DOT]}).data
    with rasterio.open(BytesIO(result)) as file:
        assert file.transform == rasterio.Affine(10, 0, 500, 0, -10, 900)
