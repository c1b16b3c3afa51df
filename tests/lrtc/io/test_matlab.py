from io import BytesIO
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat, savemat


def stored_as_bytes(values):
    """A file as MATLAB writes it, with doubles that are whole numbers stored as uint8."""
    savemat(file := BytesIO(), values)
    flags = np.array([6, 8, 9], "u4").tobytes()  # the tag of an array's class, and uint8's number
    return file.getvalue().replace(flags, np.array([6, 8, 6], "u4").tobytes())


def test_types_inside_structs_and_cells_stay(lrtc_complete, sample):
    count = np.array([[200, 3]], "u1")
    cells = np.empty(2, object)
    cells[0], cells[1] = count, np.array([[1 + 2j]])
    variables = {
        "cube": sample.grey,
        "notes": {"count": count, "none": {}},
        "cells": cells,
        "bare": {},
    }
    Path("a.mat").write_bytes(stored_as_bytes(variables))
    lrtc_complete("a.mat -o b.mat --missing hole.png")
    saved = loadmat("b.mat", mat_dtype=True, variable_names=["cube", "notes", "bare"])
    sample.assert_filled(saved["cube"], sample.grey.astype(float))
    np.testing.assert_array_equal(saved["notes"]["count"].item(), count.astype(float), strict=True)
    assert "bare" in saved
    assert loadmat("b.mat")["cells"][0, 1] == 1 + 2j


def add(group, name, values, kind, **attributes):
    item = group.create_group(name) if values is None else group.create_dataset(name, data=values.T)
    item.attrs.update(MATLAB_class=np.bytes_(kind), **attributes)
    return item


def test_version_7_3_keeps_its_axis_order_and_its_other_variables(lrtc_complete, sample, caplog):
    pairs = np.array([[(1, 2), (3, -4)]], [("real", "f4"), ("imag", "f4")])
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        add(file, "vid", sample.color, "uint8")
        add(file, "none", np.array([0, 3], "u8"), "double", MATLAB_empty=1)
        add(file, "wave", pairs, "single")
        add(add(file, "notes", None, "struct"), "unit", np.array([[181, 109]], "u2"), "char")
        inner = add(file.create_group("#refs#"), "a", np.array([[1, 0]], "u1"), "logical")
        add(file, "cells", np.array([[inner.ref]], h5py.ref_dtype), "cell")
        add(file, "when", np.ones((1, 6), "u4"), "datetime")
    lrtc_complete("a.mat -o b.mat --missing hole.png")
    saved = loadmat("b.mat")
    sample.assert_filled(saved["vid"], sample.color)
    assert saved["none"].shape == (0, 3)
    np.testing.assert_array_equal(saved["wave"], np.array([[1 + 2j, 3 - 4j]], "c8"), strict=True)
    assert saved["notes"]["unit"].item() == "µm"
    assert saved["cells"].item().tolist() == [[1, 0]]
    assert caplog.messages == ["b.mat cannot keep the variables when"]


def test_version_4_keeps_its_other_variables(lrtc_complete, sample):
    savemat("a.mat", {"plane": sample.grey[..., 0] / 2, "unit": "mm"}, format="4")
    lrtc_complete("a.mat -o b.mat --missing hole.png")
    sample.assert_filled(loadmat("b.mat")["plane"], sample.grey[..., 0] / 2)
    assert loadmat("b.mat")["unit"] == "mm"
