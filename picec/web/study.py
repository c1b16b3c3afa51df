"""The routes of `picec study`. The page learns only how many pictures each trial has."""

import logging
import math
import random
from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request
from PIL import Image

from picec.evaluation.layout import ORIGINALS
from picec.evaluation.study.sittings import Sittings
from picec.evaluation.study.trials import Deck, Trial
from picec.io.reading import read_rgb
from picec.web.server import local_app

log = logging.getLogger(__name__)

VIEWING = ("response_ms", "shown_ms", "showings", "width", "height", "pixel_ratio", "stacked")
"""What the page measures of a trial. All are numbers, so it cannot put text among the answers."""


def study(evaluation: Path, trials: int, milliseconds: int = 2000) -> Flask:
    """With so many `trials` of each test, and each picture shown for so many `milliseconds`."""
    deck = Deck(evaluation)
    app, sittings = local_app("study.html"), Sittings(evaluation)
    if trials > deck.most_trials:
        log.warning(
            f"{evaluation} has {len(deck.photos)} photos and nobody may see one twice, "
            f"so each test has {deck.most_trials} trials in place of {trials}"
        )
        trials = deck.most_trials

    def pixels_of(name: str | Path) -> Image.Image:
        return Image.fromarray(read_rgb(evaluation / name, 2**16))

    size = pixels_of(Path(ORIGINALS, deck.photos[0])).size

    def trials_of(person: str) -> list[Trial]:
        if person not in sittings:
            abort(410, "this study has no such sitting")
        return sittings.trials(person)

    def progress(person: str) -> dict[str, Any]:
        counts = [len(trial.pictures) for trial in trials_of(person)]
        return {"person": person, "trials": counts, "next": sittings.next_trial(person)}

    @app.get("/study")
    def outline() -> Any:
        return {"trials": trials, "milliseconds": milliseconds, "size": size}

    @app.post("/people")
    def begin() -> Any:
        return progress(sittings.begin(deck.draw(trials, random.SystemRandom())))

    app.get("/people/<person>")(progress)

    @app.get("/people/<person>/<int:number>/<int:place>")
    def picture(person: str, number: int, place: int) -> Response:
        [trial] = trials_of(person)[number : number + 1] or abort(404)
        [name] = trial.pictures[place : place + 1] or abort(404)
        # Uncompressed, since a smooth fill makes a shorter PNG.
        pixels_of(name).save(file := BytesIO(), "BMP")
        return Response(file.getvalue(), mimetype="image/bmp")

    @app.post("/people/<person>/<int:number>")
    def answer(person: str, number: int) -> Any:
        if number >= len(trials_of(person)):
            abort(404)
        try:
            sent = request.get_json()
            choice = (0, 1).index(sent["choice"])
            viewing = {name: sent[name] for name in VIEWING}
            if not all(map(math.isfinite, viewing.values())):
                raise ValueError
        except (KeyError, TypeError, ValueError):
            abort(400, "the answer cannot be read")
        sittings.answer(person, number, choice, viewing)
        return progress(person)

    return app
