"""Covariances of many columns from few samples."""

import numpy as np
from scipy.optimize import isotonic_regression

FOLDS = 4
FLOOR = 1e-9


def shrunk_covariance(
    samples: np.ndarray, scale: np.ndarray, unseen: np.ndarray | float = 0
) -> np.ndarray:
    """Of centred `samples`, with the variance along each eigenvector found on other samples.

    That evens out the eigenvalues that are only noise, and keeps exact relations exact. Columns
    are compared in units of `scale`. `unseen` is the covariance that filled entries lack.
    """
    units = np.outer(scale, scale)
    folds = [samples[start::FOLDS] / scale for start in range(min(FOLDS, len(samples)))]
    scatters = np.stack([fold.T @ fold + len(fold) * unseen / units for fold in folds])
    total = scatters.sum(axis=0)
    vectors = np.linalg.eigh(np.concatenate([total - scatters, total[None]])).eigenvectors
    variances = (vectors[:-1] * (scatters @ vectors[:-1])).sum(axis=(0, 1)) / len(samples)
    variances = np.maximum(isotonic_regression(variances).x, FLOOR * max(variances.max(), FLOOR))
    return (vectors[-1] * variances) @ vectors[-1].T * units


def own_scale(covariance: np.ndarray) -> np.ndarray:
    """Each column's deviation given the others, kept from vanishing where they determine it."""
    total = np.diag(covariance)
    return np.sqrt(1 / np.diag(np.linalg.inv(covariance + np.diag(0.02 * total))))
