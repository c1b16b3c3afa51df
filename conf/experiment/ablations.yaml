# @package _global_
# A sweep over conf/ablation, at a size that takes two CPU cores minutes.
model:
  widths: [16, 32, 48, 64]
  blocks: [1, 1, 1, 1]
  guide_widths: [16, 24, 32, 48]
  guide_blocks: [0, 0, 1, 1]
data: {size: 64, split: [7, 1, 0]}
stages: [edge, color, completion]
stage:
  edge: &short {steps: 200, batch_size: 8, crop: 64, warmup: 10}
  color: *short
  completion: {<<: *short, steps: 400}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      +ablation: none,no_color,no_edge,one_update,leaking_maps
