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


def _physical(gpus: list[str]) -> list[str]:
    """Their UUIDs. Each Slurm allocation or container numbers its own GPUs from zero."""
    import torch

    return [
        name
        if name.startswith("MIG-") or index >= torch.cuda.device_count()
        else f"GPU-{torch.cuda.get_device_properties(index).uuid}"
        for index, name in enumerate(gpus)
    ]


@contextmanager
def claimed_gpus(count: int) -> Iterator[dict[str, str]]:
    """Wait for `count` GPUs that no job of this user holds. Gives the variable that names them."""
    if not count or not (gpus := visible_gpus()):
        yield {}
        return
    if count > len(gpus):
        raise InputError(f"a job needs {count} GPUs, and there are {len(gpus)}")
    folder = Path(tempfile.gettempdir(), f"picec-gpus-{getpass.getuser()}")
    paths = [folder / f"{name.replace('/', '-')}.lock" for name in _physical(gpus)]
    while True:
        with ExitStack() as locks:
            held: list[str] = []
            for gpu, path in zip(gpus, paths, strict=True):
                with suppress(Timeout):
                    locks.enter_context(FileLock(path, timeout=0))
                    held.append(gpu)
                if len(held) == count:
                    yield {VISIBLE: ",".join(held)}
                    return
        time.sleep(0.5)
