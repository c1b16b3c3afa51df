"""The manual's Python runs: each page's blocks in order, beside the files that they name.

A block after the line `<!-- not run: reason -->` is only compiled.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lrtc.demo import sample_video
from lrtc.problem.patterns import video_holes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .*-->\n+)?```python\n((?s:.*?))^```", re.MULTILINE)


def program(page):
    """The page's code, on the lines that it has there."""
    text, code = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        compile(block[2], page, "exec")
        if not block[1]:
            code += "\n" * (text.count("\n", 0, block.start(2)) - code.count("\n")) + block[2]
    return code


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(program, PAGES)], ids=lambda page: page.name)
def test_the_python_on_a_page_runs(page, tmp_path, photo, hole, command):
    Image.fromarray(photo).save(tmp_path / "photo.jpg")
    Image.fromarray(hole).save(tmp_path / "mask.png")
    np.save(tmp_path / "video.npy", video := sample_video(8)[40:104, 60:124])
    np.save(tmp_path / "holes.npy", video_holes(video.shape, np.random.default_rng(0)))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if "picec.onnx" in (code := program(page)):
        command("picec", "export", "-o", "picec.onnx")
    (tmp_path / "page.py").write_text(code, "utf-8")
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True, timeout=900)
