# @package _global_
# The generators first learn on small crops, which is cheap. The perceptual loss comes in the joint
# stage, on crops that hold wide holes. Every stage has k = 3 updates of a narrow discriminator,
# whose pull on the generator is held at a share of the direct losses'.
perceptual:
  layers: [relu1_1, relu2_1, relu3_1]
stage:
  edge: &small_crops
    steps: 3200
    batch_size: 16
    crop: 128
    optimizer: muon
    lr: 2e-3
    warmup: 50
    decay: 0.7
    # D1 tells G1's soft lines from Canny's at a glance, so a stronger pull costs edges.
    adversary: &narrow {width: 8, lr: 3e-4, balanced: true, first_weight: 0.002, last_weight: 0.02}
  color:
    <<: *small_crops
    steps: 1800
    adversary: &adversary {<<: *narrow, first_weight: 0.01, last_weight: 0.1}
  completion:
    <<: *small_crops
    steps: 6000
    lr: 1.3e-3
    decay: 0.6
    weights: {perceptual: 0}
    adversary: *adversary
  joint:
    <<: *small_crops
    steps: 2200
    batch_size: 8
    crop: 192
    lr: 6e-4
    # The perceptual loss alone draws a faint grid, which the discriminator removes.
    weights: {perceptual: 0.08}
    adversary: {<<: *adversary, width: 16, last_weight: 0.3, rise: [0, 0.15]}
