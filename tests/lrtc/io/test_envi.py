from pathlib import Path

import numpy as np
import pytest
import rasterio
from spectral.io import envi

from lrtc.io import read_tensor

MAP = "{UTM, 1, 1, 500000, 4000000, 30, 30, 33, North, WGS-84}"


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_the_header_is_kept_and_no_data_honoured(lrtc_complete, sample, interleave, encoding):
    notes = {"wavelength": list(range(400, 412)), "data ignore value": 7}
    marked = np.where(sample.hole[..., None], np.uint16(7), sample.deep)
    envi.save_image("a.hdr", marked, interleave=interleave, byteorder=1, metadata=notes)
    header = Path("a.hdr").read_text() + "wavelength units = µm\n"
    Path("a.hdr").write_text(header, encoding, newline="\r\n")
    lrtc_complete("a.hdr -o b.hdr")
    assert Path("b.hdr").read_text(encoding) == header.replace("data ignore value = 7\n", "")
    sample.assert_filled(read_tensor(Path("b.img")).values, sample.deep)


@pytest.mark.parametrize(
    ("field", "wrong"), [("bands = 12", 6), ("lines = 32", 31), ("type = 12", 1)]
)
def test_a_header_for_part_of_the_file_is_refused(lrtc_complete, sample, field, wrong):
    envi.save_image("a.hdr", sample.deep)
    Path("a.hdr").write_text(Path("a.hdr").read_text().replace(field, f"{field[:-2]}{wrong}"))
    assert "a.img has 36,864 bytes" in lrtc_complete.refused("a.hdr -o b.hdr --missing hole.png")


def test_a_short_footer_is_kept(lrtc_complete, sample):
    envi.save_image("a.hdr", sample.deep)
    Path("a.img").write_bytes(Path("a.img").read_bytes() + b"the end")
    lrtc_complete("a.hdr -o b.hdr --missing hole.png")
    assert Path("b.img").read_bytes()[sample.deep.nbytes :] == b"the end"


def test_what_is_kept_missing_keeps_its_no_data_value(lrtc_complete, sample):
    marked = np.where(sample.hole[..., None], np.uint16(7), sample.deep)
    marked[0, 0] = 7
    envi.save_image("a.hdr", marked, metadata={"data ignore value": 7})
    lrtc_complete("a.hdr -o b.hdr --keep-missing hole.png")
    result = read_tensor(Path("b.hdr"))
    assert ((result.values == result.no_data) == sample.hole[..., None]).all()


@pytest.mark.parametrize("layer", ["u.img", "u.tif"])
def test_a_layer_lies_where_the_data_does(lrtc_complete, sample, layer):
    envi.save_image("a.hdr", sample.deep, metadata={"map info": MAP, "data ignore value": 7})
    lrtc_complete(f"a.hdr -o b.hdr --missing hole.png --uncertainty {layer}")
    with rasterio.open("a.img") as data, rasterio.open(layer) as errors:
        assert (errors.transform, errors.crs, errors.nodata) == (data.transform, data.crs, None)
        assert (errors.read() == 1.5 * sample.hole).all()
