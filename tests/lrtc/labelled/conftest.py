from types import SimpleNamespace

import numpy as np
import pytest

from lrtc.methods.result import Completion


@pytest.fixture
def solved(monkeypatch):
    """In place of the solver: fills with 7, with an error of 0.5, and lists what it was given."""
    calls = []

    def solve(values, missing, method, registry, *, period, keep_missing, **_):
        calls.append(SimpleNamespace(values=values, missing=missing, period=period))
        wanted = missing if keep_missing is None else missing & ~keep_missing
        data = np.where(wanted, 7, values).astype(values.dtype)
        return Completion(data, filled=int(wanted.sum()), error=0.5, uncertainty=wanted / 2)

    monkeypatch.setattr("lrtc.job.solve", solve)
    return calls
