# @package _global_
# The recipe of the shipped weights: the defaults, on the photos that the model card lists.
data:
  root: ???
trainer:
  log_every: 100
  save_every: 200
