import errno
import signal
import subprocess
import sys

import pytest

from picec.io.atomic import atomic_write


def test_a_failed_write_leaves_what_was_there(tmp_path):
    target = tmp_path / "result"
    target.write_text("old")

    def fill_the_disk():
        with atomic_write(target) as file:
            file.write(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match=r"No space left.*result"):
        fill_the_disk()
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "old"


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_nothing_half_written(tmp_path, name):
    script = f"""
import signal
from pathlib import Path
from picec.io.atomic import atomic_write, staging

signal.signal(signal.{name}, signal.SIG_DFL)
with staging(Path("bands")) as folder, atomic_write(folder / "a"), atomic_write(Path("b")):
    signal.raise_signal(signal.{name})
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert done.returncode == -getattr(signal, name)
    assert not list(tmp_path.iterdir())
