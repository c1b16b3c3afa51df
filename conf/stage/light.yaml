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
  decay: 0.6
  lr: 1.3e-3
joint: *direct
