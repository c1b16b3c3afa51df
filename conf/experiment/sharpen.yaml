# @package _global_
# The last step of the shipped weights: G3 alone, under a deeper perceptual loss. Needs init=RUN.
defaults:
  - override /data: null  # so that data.root must be given

data: {split_by: shuffle}
stages: [completion]
perceptual:
  layers: [relu1_2, relu2_2, relu3_3]
  normalized: true
stage:
  completion:
    steps: 2200
    batch_size: 6
    lr: 4e-4
    decay: 0.8
    weights: {perceptual: 0.5}
    adversary: {width: 16, updates: 1, lr: 7e-4, balanced: false, first_weight: 0.01, last_weight: 0.1, rise: [0, 0.1]}
trainer: {save_every: 100, validate_every: 10000}
