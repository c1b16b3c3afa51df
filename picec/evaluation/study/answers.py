"""The file of everyone's answers: one line of JSON each, only ever appended to."""

import json
import logging
import os
import re
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

ANSWERS = Path("study", "answers.jsonl")
ALWAYS = ("person", "test", "method", "holes", "taken_for_real")
"""The fields that every release has written."""

Answer = dict[str, Any]


def append_answer(evaluation: Path, answer: Answer) -> None:
    """On disk when this returns, and on a line of its own even after one that was torn."""
    with (evaluation / ANSWERS).open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        start = "" if file.read() in (b"", b"\n") else "\n"
        file.write(f"{start}{json.dumps(answer)}\n".encode())
        file.flush()
        os.fsync(file.fileno())


def read_answers(evaluation: Path) -> list[Answer]:
    """All that are whole. Of two for the same trial, the first counts."""
    if not (path := evaluation / ANSWERS).exists():
        return []
    answers: dict[object, Answer] = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        # The first release wrote the next answer straight behind a torn one.
        for text in filter(str.strip, re.split(r'(?=\{"person")', line)):
            try:
                answer = json.loads(text)
                answer |= {field: answer[field] for field in ALWAYS}
                trial = answer.get("trial", f"unnumbered {len(answers)}")
                answers.setdefault((answer["person"], trial), answer)
            except (ValueError, KeyError, TypeError):
                log.warning("%s: a broken answer in line %d is left out", path, number)
    return list(answers.values())
