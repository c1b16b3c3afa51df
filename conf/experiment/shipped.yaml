# @package _global_
# The shipped weights before `sharpen`: the defaults, on the photos that docs/model-card.md lists.
defaults:
  - override /data: null  # so that data.root must be given

trainer:
  log_every: 100
  save_every: 200
