import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from picec.web.steps import TOOLS, draw, rounds_of

STEPS = st.lists(
    st.fixed_dictionaries(
        {
            "tool": st.sampled_from(TOOLS[:-1]),
            "width": st.integers(1, 30),
            "points": st.lists(st.tuples(*[st.floats(-50, 90)] * 2), min_size=1, max_size=4),
        }
    ),
    max_size=8,
)


def drawn(entries):
    [steps] = rounds_of(entries)
    return draw(steps, (30, 40))


@given(STEPS)
def test_nothing_lies_unseen_beside_the_holes(entries):
    drawing = drawn(entries)
    for layer in (drawing.edges, drawing.colors, drawing.seeds):
        assert layer is None or not layer[~drawing.hole].any()


def test_a_lasso_that_goes_round_twice_has_no_gap():
    outer, inner = ([[a, a], [b, a], [b, b], [a, b]] for a, b in ((2, 25), (5, 20)))
    assert drawn([{"tool": "lasso", "points": outer + inner}]).hole[5:25, 5:25].all()


def test_a_refill_counts_for_the_nearest_hole_alone():
    dots = [{"tool": "mask", "width": 5, "points": [[x, 9]]} for x in (5, 30)]
    drawing = drawn([*dots, *({"tool": "refill", "points": [[x, 9]]} for x in (20, 30, -9))])
    np.testing.assert_array_equal(drawing.seeds, drawing.hole * np.repeat([1, 2], 20))
