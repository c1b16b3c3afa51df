# @package _global_
# The shipped weights, grown into the attentive model and trained on, in about 8 core-hours.
defaults:
  - override /data: null  # so that data.root must be given
  - override /model: attentive
  - override /masks: wide

init: ${shipped_weights:}
stages: [joint]
data: {synthetic: 0.08}
perceptual:
  layers: [relu1_2, relu2_2, relu3_3]
  normalized: true
stage:
  joint:
    steps: 7500
    batch_size: 4
    crop: 160
    lr: 5e-4
    warmup: 100
    average: 0.995
    weights: {perceptual: 0.4}
    adversary: {kind: features, width: 32, first_weight: 0.01, last_weight: 0.4, rise: [0, 0.1]}
trainer: {gradient_clip_val: 2.0, log_every: 100, validate_every: 1500, save_every: 200}
