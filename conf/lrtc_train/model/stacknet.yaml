# @package _global_
model:
  _target_: lrtc.networks.stacknet.StackNetSize
  widths: [32, 64, 96]
  down: [b, bab, bbabb]
  up: [ab, bb]
stage: {steps: 7500, batch_size: 2, crop: 112, lr: 1.3e-3, warmup: 100, decay: 0.9}
data: {size: 288}
