# @package _global_
# The shipped model, trained on with your photos. stage.joint.average=0.99 averages the weights.
defaults:
  - override /data: null  # so that data.root must be given

init: ${shipped_weights:}
stages: [joint]
stage:
  joint: {steps: 1000, lr: 2e-4}
