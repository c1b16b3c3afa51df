# @package _global_
model:
  _target_: lrtc.networks.drunet.CRUNetSize
  widths: [16, 32, 64, 128]
  blocks: 2
stage: {steps: 2200, batch_size: 8, crop: 64, warmup: 30}
