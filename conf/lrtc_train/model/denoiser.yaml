# @package _global_
model:
  _target_: lrtc.networks.drunet.DenoiserSize
  widths: [16, 32, 64, 128]
  blocks: 2
stage: {steps: 4000, batch_size: 8, crop: 64, warmup: 30}
