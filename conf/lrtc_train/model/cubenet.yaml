# @package _global_
model:
  _target_: lrtc.networks.cubenet.CubeNetSize
  widths: [24, 48, 64]
  down: [1, 1, 1]
  up: [2, 1]
stage: {steps: 9500, batch_size: 12, crop: 96, lr: 2.5e-3, warmup: 20}
data: {size: 224}
