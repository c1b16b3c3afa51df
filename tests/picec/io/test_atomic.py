import errno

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
