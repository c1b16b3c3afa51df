import threading
import time
from types import SimpleNamespace

import pytest
import torch

from picec import InputError
from picec.experiments.gpus import VISIBLE, claimed_gpus


@pytest.fixture(autouse=True)
def _locks_of_their_own(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def test_jobs_never_share_a_gpu(monkeypatch):
    monkeypatch.setenv(VISIBLE, "test-a,test-b")
    running, seen = [], []

    def job():
        with claimed_gpus(1) as variables:
            running.append(variables[VISIBLE])
            seen.append(sorted(running))
            time.sleep(0.2)
            running.remove(variables[VISIBLE])

    jobs = [threading.Thread(target=job) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, jobs))
    assert len(seen) == 4
    assert max(seen, key=len) == ["test-a", "test-b"]
    assert all(len(set(gpus)) == len(gpus) for gpus in seen)
    with pytest.raises(InputError, match="needs 3 GPUs"), claimed_gpus(3):
        pass


def test_a_lock_is_on_the_device_whatever_its_number(monkeypatch):
    def allocate(*uuids):
        monkeypatch.setenv(VISIBLE, ",".join(map(str, range(len(uuids)))))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(uuids))
        monkeypatch.setattr(
            torch.cuda, "get_device_properties", lambda n: SimpleNamespace(uuid=uuids[n])
        )
        return claimed_gpus(1)

    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("it waits for a free GPU"))
    with allocate("a") as first, allocate("b") as second, allocate("b", "a", "c") as third:
        assert [job[VISIBLE] for job in (first, second, third)] == ["0", "0", "2"]
