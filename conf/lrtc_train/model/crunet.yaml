# @package _global_
# The size of DRUNet, as in the paper, which gives no schedule.
model:
  _target_: lrtc.networks.drunet.CRUNetSize
  widths: [64, 128, 256, 512]
  blocks: 4
stage: {steps: 100000, batch_size: 16, crop: 128, lr: 5e-4}
