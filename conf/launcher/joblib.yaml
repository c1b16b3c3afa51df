# @package _global_
# The jobs of a sweep side by side on this machine, each on a GPU that no other job holds.
defaults:
  - override /hydra/launcher: joblib

hydra:
  launcher:
    n_jobs: ${gpu_count:}
    batch_size: 1
