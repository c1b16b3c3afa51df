"""The routes of `picec study`. The page learns only how many pictures each trial has."""

import random
import secrets
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request
from PIL import Image

from picec.evaluation.study.trials import Trial, draw_trials, results_of, save_answer
from picec.io.reading import read_rgb
from picec.web.server import local_app

MILLISECONDS = 2000
"""For each picture."""


def study(evaluation: Path, count: int) -> Flask:
    results_of(evaluation)
    app, writing = local_app("study.html"), Lock()
    unanswered: dict[str, dict[int, Trial]] = {}

    def trial_of(person: str, number: int) -> Trial:
        return unanswered.get(person, {}).get(number) or abort(410, "this trial is over")

    @app.post("/people")
    def begin() -> Any:
        trials, person = draw_trials(evaluation, count, random.SystemRandom()), secrets.token_hex(8)
        unanswered[person] = dict(enumerate(trials))
        return {
            "person": person,
            "milliseconds": MILLISECONDS,
            "trials": [len(trial.pictures) for trial in trials],
        }

    @app.get("/people/<person>/<int:number>/<int:place>")
    def picture(person: str, number: int, place: int) -> Response:
        [path] = trial_of(person, number).pictures[place : place + 1] or abort(404)
        # Uncompressed, since a smooth fill makes a shorter PNG.
        Image.fromarray(read_rgb(path, 2**16)).save(file := BytesIO(), "BMP")
        return Response(file.getvalue(), mimetype="image/bmp")

    @app.post("/people/<person>/<int:number>")
    def answer(person: str, number: int) -> Any:
        if (choice := request.get_json()) not in (0, 1):
            abort(400, "an answer is 0 or 1")
        with writing:
            save_answer(evaluation, person, trial_of(person, number), choice)
            del unanswered[person][number]
        return {}

    return app
