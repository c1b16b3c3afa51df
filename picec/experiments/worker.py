"""A function in a process of its own, which can crash, take other GPUs or start ranks."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import environ
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def apart(
    work: Callable[[], object], variables: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `work` under more environment `variables`. Leaving the block early asks it to stop.

    It is a plain command, and no `multiprocessing` child, because Lightning starts further ranks
    by running the command again.
    """
    with TemporaryDirectory() as folder:
        (order := Path(folder, "work")).write_bytes(pickle.dumps(work))
        command = [sys.executable, "-P", "-m", __name__, str(order)]
        with subprocess.Popen(command, env={**environ, **variables}) as process:
            try:
                yield process
            finally:
                process.terminate()
                process.wait()


if __name__ == "__main__":
    if "SLURM_JOB_ID" in environ:  # its warning of the time limit is for submitit, in the parent
        signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    pickle.loads(Path(sys.argv[1]).read_bytes())()
