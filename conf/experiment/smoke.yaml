# @package _global_
# All four stages with every loss, at a size that takes seconds and downloads nothing.
defaults:
  - override /model: tiny
  - override /stage: paper

data:
  size: 64
perceptual:
  backbone: untrained
stage:
  edge: &small
    steps: 8
    batch_size: 4
    adversary: {width: 8}
  color: *small
  completion: *small
  joint: *small
trainer:
  log_every: 4
