"""One person's trials, and the file of everyone's answers."""

import json
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from picec.errors import InputError
from picec.evaluation.layout import ORIGINALS, kept_results

T = TypeVar("T")

ANSWERS = Path("study", "answers.jsonl")
SINGLE, PAIR = "single", "pair"
"""The paper calls "is this real" 2AFC, and "which of these two is real" JND."""
REAL = "(real photos)"


class Trial(NamedTuple):
    test: str
    method: str
    holes: str
    pictures: list[Path]
    fooling: int
    """The answer that takes the tested picture for real: 1 for yes, or its place in a pair."""


def results_of(evaluation: Path) -> dict[tuple[str, str], list[Path]]:
    if not (results := {cell: paths for cell, paths in kept_results(evaluation).items() if paths}):
        raise InputError(f"{evaluation} holds no results of picec-evaluate")
    return results


def _rounds(items: Sequence[T], rng: random.Random) -> Iterator[T]:
    """In shuffled order, and each once before any comes again."""
    while True:
        yield from rng.sample(items, len(items))


def draw_trials(evaluation: Path, count: int, rng: random.Random) -> list[Trial]:
    """`count` of each test. Half of the single pictures are real."""
    results = results_of(evaluation)
    names = sorted(set.intersection(*({path.name for path in paths} for paths in results.values())))
    # A photo that comes twice gives itself away, so both tests draw from one deck.
    photos, trials = _rounds(names, rng), []
    for test in (SINGLE, PAIR):
        cells, part = _rounds(list(results), rng), []
        for number in range(count):
            real = evaluation / ORIGINALS / next(photos)
            if test == SINGLE and number % 2:
                part.append(Trial(test, REAL, "", [real], 1))
                continue
            cell = next(cells)
            fake = results[cell][0].with_name(real.name)
            pictures = [fake] if test == SINGLE else rng.sample([real, fake], 2)
            part.append(Trial(test, *cell, pictures, 1 if test == SINGLE else pictures.index(fake)))
        trials += rng.sample(part, count)
    return trials


def save_answer(evaluation: Path, person: str, trial: Trial, answer: int) -> None:
    """One line, on disk before the next picture is shown."""
    record = {"person": person, "test": trial.test, "method": trial.method, "holes": trial.holes}
    record |= {"picture": trial.pictures[0].stem}
    (evaluation / ANSWERS).parent.mkdir(exist_ok=True)
    with (evaluation / ANSWERS).open("a", encoding="utf-8") as file:
        print(
            json.dumps({**record, "taken_for_real": answer == trial.fooling}), file=file, flush=True
        )
        os.fsync(file.fileno())


def read_answers(evaluation: Path) -> list[dict[str, Any]]:
    if not (path := evaluation / ANSWERS).exists():
        raise InputError(f"{evaluation} has no answers yet; `picec study` collects them")
    answers = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        try:
            if line.strip():
                record = json.loads(line)
                answers.append(
                    {
                        key: record[key]
                        for key in ("person", "test", "method", "holes", "taken_for_real")
                    }
                )
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"line {number} of {path} is not an answer") from error
    return answers
