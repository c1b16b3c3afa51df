"""Clocks, and the rows of the benchmark's tables."""

import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def seconds(work: Callable[[], object], repeats: int = 1, warm: bool = False) -> float:
    if warm:
        work()
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def script(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def command(name: str, *arguments: object) -> Cost:
    """An installed command, from start to exit, with its peak memory."""
    # Started by a small process, since a child's peak counts what its parent had at the fork.
    line = [sys.executable, __file__, script(name), *map(str, arguments)]
    report = subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout
    return Cost(*map(float, report.split()))


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def comparisons(title: str) -> None:
    table(title, "Work", "Seconds", "Beside", "Seconds", "Ratio")


def compared(work: str, ours: float, peer: str, theirs: float) -> None:
    row(work, ours, peer, theirs, theirs / ours)


if __name__ == "__main__":
    started = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    print(time.perf_counter() - started, kilobytes * 1024 / 1e9)
    sys.exit(os.waitstatus_to_exitcode(status))
