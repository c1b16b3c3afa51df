from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lrtc.io import read_tensor


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_mask_is_drawn_on_the_frames_as_they_are_shown(
    lrtc_complete, movie, stored, sample, degrees, mirrored
):
    def shown(values):
        turned = np.rot90(values, degrees // 90)
        return turned[:, ::-1] if mirrored else turned

    movie("plain.mov")
    movie("a.mov", more=lambda _, stream: stream.set_display_rotation(degrees, mirrored))
    upright = shown(read_tensor(Path("plain.mov")).values)
    np.testing.assert_array_equal(read_tensor(Path("a.mov")).values, upright)
    np.save("mask.npy", shown(sample.hole))
    for target in ("b.mov", "b.avi"):
        lrtc_complete(f"a.mov -o {target} --missing mask.npy")
        np.testing.assert_array_equal(read_tensor(Path(target)).values[:8], upright[:8])
    sample.assert_filled(stored("b.mov").planes[0], stored("a.mov").planes[0])


@pytest.mark.parametrize("suffix", ["avif", "gif", "png", "webp"])
def test_an_animation_has_all_its_frames_and_their_times(lrtc_complete, stored, sample, suffix):
    first, *rest = (Image.fromarray(sample.color[..., index]) for index in range(5))
    first.save(f"a.{suffix}", save_all=True, append_images=rest, duration=[40, 80, 40, 120, 40])
    lrtc_complete(f"a.{suffix} -o b.mkv --missing hole.png")
    assert stored("b.mkv").times == [0, 0.04, 0.12, 0.16, 0.28]
    values = read_tensor(Path("b.mkv")).values[:, :, :3]
    assert abs(values - sample.color[..., :5].astype(float)).mean() < 12


def test_the_loss_of_an_avif_s_transparency_is_named(lrtc_complete, sample, caplog):
    first, *rest = (Image.fromarray(sample.grey[..., at : at + 4]) for at in range(3))
    first.save("a.avif", save_all=True, append_images=rest)
    assert read_tensor(Path("a.avif")).values.shape == (32, 48, 3, 3)
    assert "transparency" in caplog.text


def test_a_gif_has_a_fourth_channel_only_if_it_uses_it(lrtc_complete, sample):
    frames = [Image.fromarray(sample.color[..., index]) for index in range(3)]
    frames[0].save("opaque.gif", save_all=True, append_images=frames[1:])
    for frame in frames:
        frame.putalpha(Image.fromarray(~sample.hole).convert("L"))
    frames[0].save("clear.gif", save_all=True, append_images=frames[1:], disposal=2)
    assert read_tensor(Path("opaque.gif")).values.shape[2] == 3
    assert ((read_tensor(Path("clear.gif")).values[:, :, 3] == 0) == sample.hole[..., None]).all()
