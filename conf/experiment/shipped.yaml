# @package _global_
# The recipe of the shipped weights. docs/model-card.md lists the photos.
data:
  root: ???
perceptual:
  layers: [relu1_1, relu2_1, relu3_1]
trainer:
  log_every: 100
  save_every: 200
