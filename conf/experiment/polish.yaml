# @package _global_
# A long joint stage on whole pictures, for a GPU. Give it trained generators with init=RUN.
defaults:
  - override /data: null  # so that data.root must be given

stages: [joint]
perceptual:
  layers: [relu1_2, relu2_2, relu3_3, relu4_2]
  normalized: true
stage:
  joint:
    steps: 10000
    batch_size: 24
    crop: 256
    lr: 8e-4
    warmup: 100
    weights: {perceptual: 0.3}
    adversary: {width: 32, lr: 4e-4, first_weight: 0.01, last_weight: 0.1, rise: [0, 0.03]}
trainer: {log_every: 100, validate_every: 2000, save_every: 2000}
