"""A preview of the unrepaired photo is planted in each place that has one, and searched for."""

import base64
import re
import struct
import zlib
from contextlib import suppress
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, IptcImagePlugin, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from picec.io.metadata import safe_info
from picec.io.plain_text import is_plain
from picec.io.reading import read_picture
from picec.io.writing import write_picture

IMAGE = Image.fromarray(np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype="u1"))
IMAGE.rotate(90).save(_file := BytesIO(), "JPEG")
PREVIEW = _file.getvalue()
BASE64 = base64.encodebytes(PREVIEW).decode()
HEX = "\n".join(re.findall(".{1,72}", PREVIEW.hex()))
OUTPUTS = [".png", ".jpg", ".tif", ".webp", ".heic", ".avif", ".gif", ".bmp", ".ppm"]


def shows_the_preview(data, depth=2):
    if PREVIEW[-60:-20] in data:
        return True
    text, layers = re.sub(rb"\s|&#xA;|&#10;", b"", data.replace(b"\0", b"")), []
    for run in re.findall(rb"[0-9a-fA-F]{100,}", text):
        layers += [bytes.fromhex(run[at:][: len(run) // 2 * 2 - 2].decode()) for at in (0, 1)]
    for run in re.findall(rb"[\w+/]{100,}", text):
        layers += [base64.b64decode(run[at:][: len(run) // 4 * 4 - 4]) for at in range(4)]
    for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            layers.append(zlib.decompressobj().decompress(data[start.start() :]))
    return depth > 0 and any(shows_the_preview(layer, depth - 1) for layer in layers)


def exif(main=(), shot=(), gps=()):
    tags = Image.Exif()
    tags.update({Base.Artist: "© kept".encode(), **dict(main)})
    tags[IFD.Exif] = {Base.LensModel: "50 mm", **dict(shot)}
    tags[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", **dict(gps)}
    return tags.tobytes()


def xmp(attributes="", elements=""):
    return f"""<?xpacket begin=""?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:g="http://ns.adobe.com/xap/1.0/g/img/" xmlns:G="http://ns.google.com/photos/1.0/image/"
    {attributes}><dc:title>kept é</dc:title>{elements}</rdf:Description></rdf:RDF></x:xmpmeta>
    <?xpacket end="w"?>""".encode()


def text(key, value):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Title", "kept")
    chunks.add_text(key, value, zip=True)
    return {"pnginfo": chunks}


def segment(marker, data):
    return {"extra": struct.pack(">BBH", 255, marker, len(data) + 2) + data}


def photoshop(code, data):
    return segment(
        0xED, b"Photoshop 3.0\0" + struct.pack(">4sHHI", b"8BIM", code, 0, len(data)) + data
    )


def iptc(number, data):
    return struct.pack(">BBBH", 0x1C, 2, number, len(data)) + data


ESCAPED = BASE64.replace("\n", "&#xA;")
PLACES = {
    "maker note.jpg": {"exif": exif(shot={Base.MakerNote: b"OLYMP\0" + PREVIEW})},
    "user comment.webp": {"exif": exif(shot={Base.UserComment: b"ASCII\0\0\0" + PREVIEW})},
    "wide comment.jpg": {"exif": exif({Base.XPComment: BASE64.encode("utf-16-le")})},
    "private tag.avif": {"exif": exif({50341: PREVIEW}, {65000: PREVIEW}, {27: PREVIEW})},
    "description.heic": {"exif": exif({Base.ImageDescription: BASE64})},
    "exif thumbnail.jpg": {"exif": exif() + PREVIEW},
    "google.jpg": {"xmp": xmp(f'G:Data="{ESCAPED}"')},
    "pages.jpg": {"xmp": xmp("", f"<xmp:PageInfo><g:image>{ESCAPED}</g:image></xmp:PageInfo>")},
    "thumbnails.webp": {"xmp": xmp("", f'<xmp:Thumbnails g:image="{ESCAPED}"/>')},
    "known field.jpg": {"xmp": xmp("", f"<dc:source>{BASE64}</dc:source><!--{HEX}-->")},
    "broken xmp.jpg": {"xmp": xmp("", f"<dc:source>{BASE64}")},
    "raw profile.png": text("Raw profile type 8bim", f"\n8bim\n{len(PREVIEW)}\n{HEX}"),
    "workflow.png": text("workflow", f'{{"image": "{BASE64}"}}'),
    "comment.jpg": {"comment": PREVIEW},
    "photoshop.jpg": photoshop(0x40C, PREVIEW),
    "plug-in.jpg": photoshop(4000, PREVIEW),
    "iptc.jpg": photoshop(0x404, iptc(120, b"kept") + iptc(202, PREVIEW)),
    "jfxx.jpg": segment(0xE0, b"JFXX\0\x10" + PREVIEW),
    "trailer.jpg": {},
    "trailer.png": {},
    "mpf.jpg": {"format": "MPO", "save_all": True, "append_images": [IMAGE.rotate(90)]},
    "layers.tif": {"tiffinfo": {37724: PREVIEW, 34377: PREVIEW, 270: BASE64}},
}


@pytest.mark.parametrize("name", PLACES)
def test_no_output_keeps_an_embedded_picture(tmp_path, name):
    IMAGE.save(source := tmp_path / name, **PLACES[name])
    source.write_bytes(source.read_bytes() + PREVIEW * name.startswith("trailer"))
    assert shows_the_preview(source.read_bytes())
    picture = read_picture(source)
    for suffix in OUTPUTS:
        write_picture(picture, result := tmp_path / f"out{suffix}")
        assert not shows_the_preview(result.read_bytes()), suffix
    with Image.open(source) as image:
        info = safe_info(image)
    assert not any(
        shows_the_preview(v if isinstance(v, bytes) else str(v).encode()) for v in info.values()
    )


@pytest.mark.parametrize("suffix", OUTPUTS[:6])
def test_the_words_beside_a_preview_are_kept(tmp_path, suffix):
    comment = b"UNICODE\0" + ("a caf\xe9 in 東京, " * 20).encode("utf-16-be")
    tags = exif(shot={Base.MakerNote: PREVIEW, Base.UserComment: comment})
    IMAGE.save(tmp_path / "a.jpg", exif=tags, xmp=xmp(f'G:Data="{ESCAPED}" xmp:Rating="4"'))
    write_picture(read_picture(tmp_path / "a.jpg"), tmp_path / f"b{suffix}")
    with Image.open(tmp_path / f"b{suffix}") as image:
        kept = image.getexif()
        assert kept[Base.Artist].encode("latin-1") == "© kept".encode()
        assert kept.get_ifd(IFD.Exif) == {Base.LensModel: "50 mm", Base.UserComment: comment}
        assert kept.get_ifd(IFD.GPSInfo) == {GPS.GPSLatitudeRef: "N"}
        assert re.search('xmp:Rating="4".*<dc:title>kept é<', image.info["xmp"].decode())


def test_a_format_keeps_its_own_plain_text(tmp_path, caplog):
    for name in ("iptc.jpg", "workflow.png"):
        IMAGE.save(tmp_path / name, **PLACES[name])
        write_picture(read_picture(tmp_path / name), tmp_path / name)
    assert IptcImagePlugin.getiptcinfo(Image.open(tmp_path / "iptc.jpg")) == {(2, 120): b"kept"}
    assert Image.open(tmp_path / "workflow.png").text == {"Title": "kept"}
    assert "cannot keep the encoded text 'workflow'" in caplog.text


def test_further_pictures_of_a_container_are_gone(tmp_path, photo):
    both = {"save_all": True, "append_images": [IMAGE], "thumbnails": [32]}
    Image.fromarray(photo).save(tmp_path / "a.heic", **both)
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(photo, subifds=1)
        file.write(photo[::2, ::2], subfiletype=1)
        file.write(photo[::4, ::4], subfiletype=1)
    for name in ("a.heic", "a.tif"):
        write_picture(read_picture(tmp_path / name), tmp_path / name)
    [only] = pillow_heif.open_heif(tmp_path / "a.heic")
    assert not only.info["thumbnails"]
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert [page.subifds for page in file.pages] == [None]


def test_prose_and_settings_are_plain_and_encoded_bytes_are_not():
    assert is_plain(
        f"A cat.\nSteps: 20, hash: {'5f' * 32}, https://example.org/{'a-b/' * 20}\n" * 50
    )
    assert is_plain("東京の写真" * 200)
    for encoded in (base64.b85encode(PREVIEW), str(list(PREVIEW)), PREVIEW.hex(" ")):
        assert not is_plain(encoded)
