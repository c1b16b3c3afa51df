# @package _global_
# The shipped weights before `sharpen`, on the photos that docs/model-card.md lists. It departs from
# the paper: only the joint stage has a discriminator, and k is 1.
defaults:
  - override /data: null  # so that data.root must be given

data: {split_by: shuffle}
stage:
  edge: &direct {adversary: {enabled: false}}
  color: *direct
  completion: *direct
  joint:
    adversary: {width: 16, updates: 1, lr: 7e-4, balanced: false, first_weight: 0.01, last_weight: 0.2, rise: [0, 0.15]}
trainer:
  log_every: 100
  save_every: 200
