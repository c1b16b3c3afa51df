# @package _global_
# The generators first learn from their direct losses on small crops, which is cheap. The
# perceptual and adversarial terms come in the joint stage, on crops that hold wide holes.
perceptual:
  layers: [relu1_1, relu2_1, relu3_1]
stage:
  edge: &direct
    steps: 3200
    batch_size: 16
    crop: 128
    optimizer: muon
    lr: 2e-3
    warmup: 50
    decay: 0.7
    weights: {perceptual: 0}
    adversary: {enabled: false}
  color:
    <<: *direct
    steps: 1800
  completion:
    <<: *direct
    steps: 6000
    lr: 1.3e-3
    decay: 0.6
  joint:
    <<: *direct
    steps: 2200
    batch_size: 8
    crop: 192
    lr: 6e-4
    # The perceptual loss alone draws a faint grid, which the discriminator removes.
    weights: {perceptual: 0.08}
    adversary: {width: 16, updates: 1, lr: 7e-4, first_weight: 0.01, last_weight: 0.2, rise: [0, 0.15]}
