import csv
import io
from dataclasses import replace
from datetime import datetime
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import LineChart, Reference

from lrtc.io import Options, check_writable, read_tensor, write_tensor
from lrtc.labelled.timeline import seconds
from picec import InputError

NAN = np.nan
CLEAN = """id,site,temp,count
7,north,1.5,1200
3,"a, b",,40
9,south,-2.25,
4,007,4.0,15
"""
VALUES = [[1.5, 1200], [NAN, 40], [-2.25, NAN], [4, 15]]


def read(folder, text, name="in.csv", **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_tensor(folder / name, Options(**options))


def written(stored, path, fill=1234.5678, **changes):
    values = np.where(np.isnan(stored.values), fill, stored.values)
    stored = replace(stored, **{"values": values} | changes)
    check_writable(stored, path, Options())
    write_tensor(stored, path)
    return path


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("north", "Köln").encode("cp1252"),
        semicolons(CLEAN),
        "sep=;\n" + semicolons(CLEAN).replace("1200", "1.200"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("1200", '"1,200"').replace("-", "\u2212"),
        CLEAN.replace("1.5", "1.5 °C").replace("25", "25 °C").replace("4.0", "4 °C"),
        "Survey of 2024\nLatitude,52.1\n\n" + CLEAN,
        "Survey,,,\n,,,\n" + CLEAN + ",,,\nSource: own work,,,\n",
        CLEAN.replace("count\n", "count\n,,°C,people\n"),
        CLEAN.replace("40\n", "40\n\n,,,\n"),
        CLEAN.replace("40\n", "40\nid,site,temp,count\n"),
        CLEAN.replace("count\n", "count\n,,-,-\n").replace("-2.25", "2.25-"),
        CLEAN + ",Checked by the night shift,,\n",
        CLEAN + ",Total,3.25,1255\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("25,\n", "25\n"),
        *(CLEAN.replace(",,", f",{x},") for x in ("NA", " n/a ", "NULL", "-", "?", "#N/A", -9999)),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    stored = read(tmp_path, text)
    np.testing.assert_array_equal(stored.values, VALUES)
    again = read_tensor(written(stored, tmp_path / "out.csv"))
    np.testing.assert_array_equal(
        again.values, [[1.5, 1200], [1234.57, 40], [-2.25, 1235], [4, 15]]
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.5,,3\n7,5,2\n", [[1.5, NAN, 3], [7, 5, 2]]),
        (",,3\n7,5,2\n4,9,1\n", [[NAN, NAN, 3], [7, 5, 2], [4, 9, 1]]),
        ("land,2019,2020,2021\nA,5,,1\nB,2,8,3\n", [[5, NAN, 1], [2, 8, 3]]),
        (
            ",0,1\n0,5.5,\n1,2,8\n2,3,1\n3,7,7\n4,1,5\n",
            [[5.5, NAN], [2, 8], [3, 1], [7, 7], [1, 5]],
        ),
        ("level\n1,5\n\n2,5\n", [[1.5], [NAN], [2.5]]),
        ("day,a\n2024-01-01,3\n2024-01-02,\n2024-01-03,\n", [[3], [NAN], [NAN]]),
        ("plot,a\n001,3\n,\n010,NA\n020,1\n", [[3], [NAN], [1]]),
    ],
)
def test_the_header_and_the_records_are_found(tmp_path, text, values):
    np.testing.assert_array_equal(read(tmp_path, text).values, values)


@given(
    st.lists(st.text(' ,;"\n\rab=é', max_size=6), min_size=3, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_nothing_but_the_gap_changes(tmp_path_factory, notes, delimiter, quoting):
    def text(gap):
        rows = [[f"x{note}", 9.25 - row**2, "y", row % 2] for row, note in enumerate(notes)]
        rows[1][1] = 77.75
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([list("pqrs"), *rows])
        return file.getvalue().replace("77.75", gap)

    folder = tmp_path_factory.mktemp("table")
    output = written(read(folder, text("")), folder / "out.csv", 3.5)
    assert output.read_bytes().decode() == text("3.50")


def test_text_among_numbers_stays(tmp_path, caplog):
    stored = read(tmp_path, CLEAN.replace("1.5", "<0.5"))
    assert "'<0.5' in row 2" in caplog.text
    assert "north,<0.5,1200" in written(stored, tmp_path / "out.csv").read_text()


def test_columns_can_be_named(tmp_path):
    assert read(tmp_path, CLEAN, columns=("id",)).values.tolist() == [[7], [3], [9], [4]]


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M", "%d/%m/%Y", "%m/%d/%Y"])
def test_dates_order_the_rows(tmp_path, form):
    rows = [f"{datetime(2024, 2, day):{form}},{day % 2}\n" for day in (4, 1, 2)]
    stored = read(tmp_path, "".join(["when,level\n", *rows]))
    index = stored.labelled(stored.values, (slice(None),)).index
    assert (seconds(index.get_level_values(0)) / 86400).tolist() == [3, 0, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a;b\n1.234;5\n987;\n3;4\n", {}, "1.234 in the column 'a'.*--decimal"),
        ("1,5\n2,5\n", {}, "one number or two"),
        (CLEAN.replace('"a, b"', "a, b"), {}, "row 3 has more cells"),
        (CLEAN.replace('b"', "b"), {}, "quote in line 3"),
        (
            CLEAN + CLEAN[19:] + "\nid,site,wind,rain\n1,x,2,3\n",
            {},
            "second table starts in row 11",
        ),
        (CLEAN.encode("utf-16"), {}, "UTF-16"),
        ("", {}, "no column of numbers"),
        ("id,name\n4,a\n,b\n9,c\n", {}, "no column of measurements"),
        (CLEAN, {"columns": ("tmp",)}, "no column called tmp, only: id, site"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **options)


def test_the_ending_picks_the_delimiter(tmp_path):
    tabs = written(read(tmp_path, CLEAN), tmp_path / "out.tsv", 7)
    assert tabs.read_text().splitlines()[2] == "3\ta, b\t7.00\t40"
    commas = written(read_tensor(tabs), tmp_path / "out.csv")
    assert commas.read_text().splitlines()[2] == '3,"a, b",7.00,40'


def test_layers_keep_the_labels(tmp_path):
    stored = read(tmp_path, semicolons(CLEAN))
    errors = np.isnan(stored.values) * np.float32(0.012345678)
    path = written(stored, tmp_path / "errors.csv", values=errors, layer="uncertainty")
    assert path.read_text().splitlines()[1:3] == ["7;north;0;0", '3;"a; b";0,01235;0']


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_matrix_from_another_format(tmp_path, name):
    np.save(tmp_path / "in.npy", values := np.array([[0.1, 2, NAN], [5, NAN, 1e-20]]))
    write_tensor(read_tensor(tmp_path / "in.npy"), tmp_path / name)
    np.testing.assert_array_equal(read_tensor(tmp_path / name).values, values)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", 2024])
    sheet = book.create_sheet("Data")
    sheet.append(["Survey"])
    sheet.append([])
    sheet.append(["day", "note", "temp", "count", "sum"])
    for row, (note, *values) in enumerate(
        zip(["=1+1", "007", "x", "y"], *zip(*VALUES, strict=True), strict=True), 4
    ):
        numbers = [None if np.isnan(value) else value for value in values]
        sheet.append([datetime(2024, 1, row), note, *numbers, f"=C{row}+D{row}"])
    sheet["B4"].data_type, sheet["D7"], sheet["C5"].number_format = "s", "15", "0.000"
    sheet["C8"] = "=AVERAGE(C4:C7)"
    chart = LineChart()
    chart.add_data(Reference(sheet, 3, 4, 3, 7))
    sheet.add_chart(chart, "H2")
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def test_a_workbook_keeps_all_else(workbook):
    stored = read_tensor(workbook)
    np.testing.assert_array_equal(stored.values, VALUES)
    output = written(stored, workbook.with_name("out.xlsx"))
    before, after = (openpyxl.load_workbook(path)["Data"] for path in (workbook, output))
    before["C5"], before["D6"] = 1234.57, 1235
    for old, new in zip(sum(before.rows, ()), sum(after.rows, ()), strict=True):
        for what in ("value", "data_type", "number_format"):
            assert getattr(old, what) == getattr(new, what)
    with ZipFile(workbook) as old, ZipFile(output) as new:
        assert "xl/charts/chart1.xml" in new.namelist()
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
        assert changed == {"xl/worksheets/sheet2.xml"}


def test_text_never_becomes_a_formula(tmp_path, workbook):
    stored = read(tmp_path, semicolons(CLEAN).replace("north", "=1+1"))
    sheet = openpyxl.load_workbook(written(stored, tmp_path / "out.xlsx")).active
    assert [(x.value, x.data_type) for x in (sheet["B2"], sheet["B5"], sheet["C4"])] == [
        ("=1+1", "s"),
        ("007", "s"),
        (-2.25, "n"),
    ]
    assert ",'=1+1,1.5,1200" in written(read_tensor(workbook), tmp_path / "out.csv").read_text()


def test_of_two_sheets_with_gaps_the_user_chooses(workbook):
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["Data"])["C4"] = 8
    book.save(workbook)
    with pytest.raises(InputError, match="Data, Data Copy; name one with --array"):
        read_tensor(workbook)
    assert read_tensor(workbook, Options("Data Copy")).values[0, 0] == 8
