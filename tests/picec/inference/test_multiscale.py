import cv2
import numpy as np

from picec.data.samples import sample_square


def roughness(picture, where):
    return np.abs(cv2.Laplacian(picture.mean(axis=2), cv2.CV_64F))[where].mean()


def test_a_large_hole_gets_texture_at_the_photos_resolution(inpainter):
    photo = np.tile(sample_square("gravel", 512), (2, 2, 1))
    hole = np.zeros((1024, 1024), bool)
    hole[350:650, 350:650] = True
    result = inpainter(photo, hole)
    middle = np.s_[450:550, 450:550]
    assert 0.4 < roughness(result, middle) / roughness(photo, middle) < 1.3
