# @package _global_
# `polish_cpu` for about 20 minutes of a large GPU: a wider model, whole pictures and a deeper VGG.
defaults:
  - polish_cpu
  - override /model: attentive_large

data: {reuse: 4}
perceptual:
  layers: [relu1_2, relu2_2, relu3_3, relu4_3]
stage:
  joint:
    steps: 5000
    batch_size: 32
    crop: 256
    lr: 1e-3
    weights: {perceptual: 0.35}
    adversary: {width: 96}
trainer: {validate_every: 1000, save_every: 1000}
