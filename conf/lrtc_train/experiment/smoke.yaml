# @package _global_
# A few steps of any model, on the sample photos.
data: {size: 64}
stage: {steps: 8, batch_size: 2, warmup: 0}
trainer: {log_every: 4}
