"""The tensor half of `picec demo`."""

from pathlib import Path

import cv2
import numpy as np

from lrtc.completion import complete
from lrtc.problem.patterns import video_holes
from picec.data.samples import sample_square
from picec.io.image_grid import with_hole, write_sheet


def sample_video(frames: int = 20) -> np.ndarray:
    """144 x 176 x `frames` bytes: a camera that drifts across a sample photo."""
    photo = cv2.cvtColor(sample_square("astronaut", 256), cv2.COLOR_RGB2GRAY)
    centres = [(105 + 0.6 * k, 80 + 0.3 * k) for k in range(frames)]
    return np.dstack([cv2.getRectSubPix(photo, (176, 144), centre) for centre in centres])


def run(folder: Path) -> None:
    video = sample_video()
    missing = video_holes(video.shape, np.random.default_rng(0))
    results = {}
    for method in ("tnn", "inpaint", "dap"):
        result = complete(video, missing, method).data
        results[f"{method}, {cv2.PSNR(result[missing], video[missing]):.1f} dB in holes"] = result
    rows = [
        {"damaged": with_hole(video[..., k], missing[..., k])}
        | {title: clip[..., k] for title, clip in (results | {"original": video}).items()}
        for k in (3, 10, 17)
    ]
    path = folder / "demo-video.png"
    write_sheet(rows, path)
    print(f"{path}: {'; '.join(results)}")
