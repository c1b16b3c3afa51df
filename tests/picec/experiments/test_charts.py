import numpy as np
from PIL import Image

from picec.experiments.charts import Chart, write_charts

BLUE, ORANGE = (31, 119, 180), (255, 127, 14)


def test_a_method_keeps_its_colour_in_a_panel_that_lacks_another(tmp_path):
    rising, falling = ([0, 1], [0, 1]), ([0, 1], [1, 0])
    charts = [Chart("x", "y", {"a": rising, "b": falling}), Chart("x", "y", {"b": falling})]
    write_charts(charts, tmp_path / "charts.png")
    panels = np.array_split(np.array(Image.open(tmp_path / "charts.png"))[..., :3], 2, axis=1)
    found = [[(panel == color).all(axis=2).any() for color in (BLUE, ORANGE)] for panel in panels]
    assert found == [[True, True], [False, True]]
