import csv
import random
from collections import Counter
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from picec.cli.main import main
from picec.evaluation.layout import ORIGINALS, result_path
from picec.evaluation.study.trials import PAIR, REAL, draw_trials, read_answers
from picec.web.study import study

SHADES = {"good": 200, "bad": 0}


@pytest.fixture
def evaluation(tmp_path):
    """Originals are white, and each method's results have a shade of their own."""
    for number in range(12):
        files = {tmp_path / ORIGINALS / f"{number}.png": 255}
        for method, shade in SHADES.items():
            for holes in ("square-70", "square-128"):
                files[result_path(tmp_path, method, f"{holes}/{number}")] = shade
        for path, shade in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (32, 32), shade).save(path)
    return tmp_path


def test_trials_are_balanced_and_shuffled(evaluation):
    trials = draw_trials(evaluation, 80, random.Random(0))
    singles = Counter(trial.method for trial in trials if trial.test != PAIR)
    assert singles == {REAL: 40, "good": 20, "bad": 20}
    assert 25 < sum(trial.fooling for trial in trials if trial.test == PAIR) < 55
    assert len({trial.method for trial in trials[:80:2]}) == 3


def test_the_tally_is_of_what_was_seen(evaluation):
    client, sizes = study(evaluation, 16).test_client(), set()
    sitting = client.post("/people").json
    assert sitting.keys() == {"person", "milliseconds", "trials"}
    for number, count in enumerate(sitting["trials"]):
        path = f"/people/{sitting['person']}/{number}"
        files = [client.get(f"{path}/{place}").data for place in range(count)]
        sizes.update(map(len, files))
        shades = [np.array(Image.open(BytesIO(file))).max() for file in files]
        # This observer always falls for "good", and never for "bad".
        answer = int(shades[0] > 0) if count == 1 else shades.index(200 if 200 in shades else 255)
        assert client.post(path, json=answer).status_code == 200
    assert client.post(path, json=0).status_code == 410
    assert len(sizes) == 1
    main(["study", str(evaluation), "--tally"])
    with (evaluation / "study/tally.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["method"], float(row["percent"])) for row in rows} == {
        (REAL, 100),
        ("good", 100),
        ("bad", 0),
    }
    # Wilson's upper bound for none of four.
    highs = [float(row["high"]) for row in rows if (row["test"], row["method"]) == (PAIR, "bad")]
    assert highs == pytest.approx([49.0, 49.0], abs=0.1)


def test_mistakes_get_one_line(error_of, evaluation):
    assert "no answers yet" in error_of(main, "study", evaluation, "--tally")
    assert "no results" in error_of(main, "study", evaluation / ORIGINALS)


@pytest.mark.slow
def test_a_sitting_in_the_browser(serve, visit, evaluation):
    page = visit(serve("study", evaluation, "--trials=1"))
    page.evaluate("""() => {
        window.changes = [];
        const note = (records) => records.forEach(({ addedNodes, removedNodes }) => {
            for (const node of [...addedNodes, ...removedNodes])
                if (node.tagName === "IMG") changes.push([node.src, performance.now()]);
        });
        new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    }""")
    for button in ("Start", "Real", "Start", "Left"):
        page.get_by_role("button", name=button).click()
        expect(page.locator("img")).to_have_count(0)
    expect(page.locator("h1")).to_have_text("Thank you")
    sources, times = zip(*page.evaluate("changes"), strict=True)
    assert len(times) == 6
    assert np.diff(times)[::2].min() > 1950
    assert not any(word in source for source in sources for word in (*SHADES, "square", "orig"))
    single, pair = read_answers(evaluation)
    assert single["taken_for_real"]
    assert pair["test"] == PAIR
