"""A tensor prior of one's own, for the benchmark. From this folder:

PYTHONPATH=. lrtc-benchmark -m --config-dir configs methods=dap prior=median prior.size=3,5
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter


@dataclass
class Median:
    size: int = 3

    def __call__(self, estimate: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """Both are height x width x bands. Only the values in the boolean `gaps` are used."""
        return median_filter(estimate, (self.size, self.size, 1))
