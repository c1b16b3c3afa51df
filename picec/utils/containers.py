"""Results in the kind of container that the data came in."""

from typing import Any

import numpy as np
import torch


def like(template: Any, array: np.ndarray, typed: bool = True) -> Any:
    """`array` as the kind of array that `template` is, on its device; if `typed`, of its type."""
    if isinstance(template, torch.Tensor):
        return torch.from_numpy(array).to(template.device, template.dtype if typed else None)
    return np.ma.masked_array(array) if isinstance(template, np.ma.MaskedArray) else array
