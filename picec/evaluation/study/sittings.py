"""Sittings on disk, so that one goes on after a restart of the server."""

import json
import secrets
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from picec.evaluation.study.answers import ANSWERS, append_answer, read_answers
from picec.evaluation.study.trials import Trial
from picec.io.atomic import check_output, write_text

PLANS = ANSWERS.with_name("sittings")


class Sittings:
    """Each has a random name, `person`, and its trials in a file of that name."""

    def __init__(self, evaluation: Path) -> None:
        check_output(evaluation / ANSWERS, overwrite=True)
        self.evaluation, self.lock = evaluation, Lock()
        self.answered = {(each["person"], each.get("trial")) for each in read_answers(evaluation)}

    def _plan(self, person: str) -> Path:
        return self.evaluation / PLANS / f"{person}.json"

    def __contains__(self, person: str) -> bool:
        return person.isalnum() and self._plan(person).exists()

    def begin(self, trials: list[Trial]) -> str:
        person = secrets.token_hex(8)
        write_text(self._plan(person), json.dumps([trial._asdict() for trial in trials]))
        return person

    def trials(self, person: str) -> list[Trial]:
        return [Trial(**fields) for fields in json.loads(self._plan(person).read_bytes())]

    def next_trial(self, person: str) -> int:
        number = 0
        while (person, number) in self.answered:
            number += 1
        return number

    def answer(self, person: str, number: int, choice: int, viewing: dict[str, Any]) -> None:
        """Only the first answer to a trial is saved. `viewing` is how the pictures were shown."""
        trials = self.trials(person)
        trial = trials[number]
        answer = {
            "person": person,
            "test": trial.test,
            "method": trial.method,
            "holes": trial.holes,
            "picture": Path(trial.pictures[0]).stem,
            "taken_for_real": choice == trial.fooling,
            "choice": choice,
            "trial": number,
            "trials": len(trials),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        with self.lock:
            if (person, number) not in self.answered:
                append_answer(self.evaluation, answer | viewing)
                self.answered.add((person, number))
