import base64
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from picec.io.reading import Picture
from picec.web.painter import painter

DOT = {"tool": "mask", "width": 20, "points": [[64, 64]]}


@pytest.fixture
def client(inpainter, photo):
    return painter(inpainter, ("photo.png", Picture(photo, format="PNG"))).test_client()


@pytest.fixture
def path(client):
    return f"/photos/{client.post('/start').json['photo']['id']}"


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
    assert client.get(path).status_code == 200
    assert client.get(path, headers=headers).status_code in (400, 403)
    assert client.post("/start", headers=headers).status_code in (400, 403)


def test_a_name_is_not_a_path(client, photo, tmp_path):
    Image.fromarray(photo).save(file := tmp_path / "private.png")
    assert client.post("/photos", query_string={"name": str(file)}).status_code == 400
    target = tmp_path / "written.png"
    sent = client.post("/photos", query_string={"name": str(target)}, data=file.read_bytes())
    assert sent.json["resultName"] == "written-repaired.png"
    assert not target.exists()


def test_an_oversized_upload_is_refused(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 10
    assert "larger than the limit" in client.post("/photos", data=bytes(11)).json["error"]


@pytest.mark.parametrize(
    "strokes", [5, [{}], [DOT | {"width": -1}], [DOT | {"points": []}], [DOT | {"color": "red"}]]
)
def test_bad_strokes_get_a_message(client, path, strokes):
    assert client.post(f"{path}/preview", json=strokes).json == {
        "error": "the strokes cannot be read"
    }


def test_the_preview_shows_the_pixels_of_the_download(client, path):
    [patch] = client.post(f"{path}/preview", json=[DOT]).json
    shown = np.array(Image.open(BytesIO(base64.b64decode(patch["result"].partition(",")[2]))))
    result = np.array(Image.open(BytesIO(client.post(f"{path}/result", json=[DOT]).data)))
    left, top, width, height = patch["box"]
    inside = shown[..., 3] > 0
    np.testing.assert_array_equal(
        shown[inside, :3], result[top : top + height, left : left + width][inside]
    )
