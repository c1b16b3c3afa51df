import csv
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from picec.cli.main import main
from picec.evaluation.layout import ORIGINALS
from picec.evaluation.study.answers import ANSWERS, read_answers
from picec.evaluation.study.trials import PAIR, REAL
from picec.web.study import VIEWING, study

SEEN = dict.fromkeys(VIEWING, 1)


def test_the_tally_is_of_what_was_seen(evaluated):
    evaluation = evaluated(photos=32)
    client, sizes = study(evaluation, 16).test_client(), set()
    sitting = client.post("/people").json
    assert sitting.keys() == {"person", "next", "trials"}
    for number, count in enumerate(sitting["trials"]):
        path = f"/people/{sitting['person']}/{number}"
        files = [client.get(f"{path}/{place}").data for place in range(count)]
        sizes.update(map(len, files))
        shades = [np.array(Image.open(BytesIO(file))).max() for file in files]
        # This observer always falls for "good", and never for "bad".
        choice = int(shades[0] > 0) if count == 1 else shades.index(200 if 200 in shades else 255)
        reply = client.post(path, json=SEEN | {"choice": choice}).json
        assert reply == sitting | {"next": number + 1}
    assert len(sizes) == 1
    main(["study", str(evaluation), "--tally"])
    with (evaluation / "study/tally.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    shares = {(row["method"], float(row["percent"])) for row in rows}
    assert shares == {(REAL, 100), ("good", 100), ("bad", 0)}
    # Wilson's upper bounds for none of four, and for none of eight.
    highs = [float(row["high"]) for row in rows if (row["test"], row["method"]) == (PAIR, "bad")]
    assert highs == pytest.approx([49.0, 49.0, 32.4], abs=0.1)


def test_an_answer_sent_twice_is_saved_once_even_across_a_restart(evaluated):
    evaluation = evaluated()
    client = study(evaluation, 3).test_client()
    path = f"/people/{client.post('/people').json['person']}/0"
    for choice, restarted in ((0, False), (1, False), (1, True)):
        client = study(evaluation, 5).test_client() if restarted else client
        assert client.get(f"{path}/0").status_code == 200
        reply = client.post(path, json=SEEN | {"choice": choice}).json
        assert (reply["next"], len(reply["trials"])) == (1, 6)
    assert len((evaluation / ANSWERS).read_text().splitlines()) == 1
    assert read_answers(evaluation)[0]["choice"] == 0


@pytest.mark.parametrize(
    "sent", [0, SEEN, SEEN | {"choice": 2}, SEEN | {"choice": 0, "width": "=A1"}]
)
def test_only_numbers_are_taken_from_the_page(evaluated, sent):
    client = study(evaluation := evaluated(photos=2), 1).test_client()
    path = f"/people/{client.post('/people').json['person']}/0"
    assert client.post(path, json=sent).json == {"error": "The answer cannot be read."}
    assert not read_answers(evaluation)


def test_too_few_photos_shorten_a_sitting_with_a_warning(evaluated, caplog):
    client = study(evaluated(photos=7), 60).test_client()
    assert "3 trials in place of 60" in caplog.text
    assert client.post("/people").json["trials"] == [1, 1, 1, 2, 2, 2]


def test_mistakes_get_one_line(error_of, evaluated):
    evaluation = evaluated(photos=1)
    assert "no answers yet" in error_of(main, "study", evaluation, "--tally")
    assert "no results" in error_of(main, "study", evaluation / ORIGINALS)
    assert "needs 2 photos" in error_of(main, "study", evaluation)
    (evaluated(photos=2) / "study").touch()
    assert "cannot be written" in error_of(main, "study", evaluation)
