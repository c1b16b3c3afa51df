# lrtc-train. Every key and its default is in lrtc/training/settings.py.
defaults:
  - lrtc_train_schema
  - common
  - _self_
  - data: folder
  - model: stacknet
  - trainer: default
  - logger: offline
  - launcher: null
  - experiment: null

stage:
  optimizer: muon
  lr: 2e-3
  warmup: 100
  decay: 0.7

hydra:
  searchpath: ["file://${conf_folder:}"]
  job:
    name: train
  run:
    dir: ${run_folder:${resume},outputs/lrtc-train/${now:%Y-%m-%d_%H-%M-%S_%f}}
