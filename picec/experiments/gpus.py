"""Sharing a machine's GPUs among jobs, by file locks that end with their process."""

import getpass
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from picec.errors import InputError

VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """As `CUDA_VISIBLE_DEVICES` names them."""
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name not in ("", "-1")]
    import torch

    return [str(number) for number in range(torch.cuda.device_count())]


@contextmanager
def claimed_gpus(count: int) -> Iterator[dict[str, str]]:
    """Wait for `count` GPUs that no job of this user holds. Gives the variable that names them."""
    gpus = visible_gpus()
    if not gpus or not count:
        yield {}
        return
    if count > len(gpus):
        raise InputError(f"a job needs {count} GPUs, and there are {len(gpus)}")
    folder = Path(tempfile.gettempdir(), f"picec-gpus-{getpass.getuser()}")
    while True:
        with ExitStack() as locks:
            held: list[str] = []
            for gpu in gpus:
                with suppress(Timeout):
                    locks.enter_context(
                        FileLock(folder / f"{gpu.replace('/', '-')}.lock", timeout=0)
                    )
                    held.append(gpu)
                if len(held) == count:
                    yield {VISIBLE: ",".join(held)}
                    return
        time.sleep(0.5)
