"""Both commands on a hostile machine: no room, no permission, little memory, a kill."""

import os
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lrtc.cli import main as lrtc
from picec.cli.main import main as picec

COMMANDS = {
    "out.png": (picec, "inpaint photo.png mask.png"),
    "out.jpg": (picec, "inpaint photo.png mask.png"),
    "out.safetensors": (picec, "export"),
    **{
        f"out.{suffix}": (lrtc, "complete cube.npy --missing mask.png --method inpaint")
        for suffix in ("npy", "npz", "mat", "nii.gz", "hdr", "tif", "mkv")
    },
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, photo, hole):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("photo.png")
    Image.fromarray(hole).save("mask.png")
    np.save("cube.npy", np.dstack([photo, photo.swapaxes(0, 1)]))


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("output", COMMANDS)
def test_a_full_disk_leaves_what_was_there(error_of, output):
    main, line = COMMANDS[output]
    Path(output).write_bytes(b"earlier")
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    # Pytest captures into a file, which the limit must leave room for.
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        error = error_of(main, *line.split(), "-o", output, "--overwrite")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "out." in error
    assert contents() == before


@pytest.mark.parametrize("output", ["out.png", "out.npy"])
def test_an_unwritable_folder_is_refused_before_the_work(error_of, monkeypatch, output):
    main, line = COMMANDS[output]
    assert "not a writable folder" in error_of(main, *line.split(), "-o", f"photo.png/{output}")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write whatever the mode says
    assert "not a writable folder" in error_of(main, *line.split(), "-o", f"new/{output}")


def test_a_kill_in_the_middle_of_a_write_leaves_what_was_there():
    script = """
import os, signal
from pathlib import Path
from picec.io.reading import read_picture
from picec.io.writing import write_picture

os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
write_picture(read_picture(Path("mask.png")), Path("photo.png"))
"""
    before = contents()
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert {p: data for p, data in contents().items() if p.suffix != ".partial"} == before


def test_a_truncated_checkpoint_is_named(error_of, trained_run):
    Path("cut.ckpt").write_bytes((trained_run / "joint/latest.ckpt").read_bytes()[:5000])
    assert "cut.ckpt is damaged" in error_of(picec, "export", "cut.ckpt", "-o", "a.safetensors")


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["picec inpaint huge.pgm mask.png -o a.png", "lrtc complete huge.npy -o a.npz"]
)
def test_a_huge_claim_is_refused_under_a_memory_cap(script, line):
    Path("huge.pgm").write_bytes(b"P5 60000 60000 255 ")
    with Path("huge.npy").open("wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (2000, 2000, 2000)}
        np.lib.format.write_array_header_1_0(file, header)
        file.truncate(file.tell() + 2000**3)  # sparse
    name, *arguments = line.split()
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (2**31, 2**31))
    done = subprocess.run([script(name), *arguments], capture_output=True, preexec_fn=cap)
    assert done.returncode == 1
    assert b"limit of" in done.stderr
