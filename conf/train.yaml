# picec-train. Every key and its default is in picec/training/settings.py.
defaults:
  - train_schema
  - common
  - _self_
  - data: folder
  - model: light
  - masks: mixed
  - stage: ${stage_for:${model}}
  - losses: null
  - trainer: default
  - logger: offline
  - launcher: null
  - experiment: null

hydra:
  job:
    name: train
  run:
    dir: ${run_folder:${resume},outputs/train/${now:%Y-%m-%d_%H-%M-%S_%f}}
