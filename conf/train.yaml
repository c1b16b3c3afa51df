# picec-train. Every key and its default is in picec/training/settings.py.
defaults:
  - train_schema
  - _self_
  - data: folder
  - model: light
  - masks: mixed
  - stage: ${model}
  - trainer: default
  - logger: offline
  - experiment: null

hydra:
  job:
    name: train
    chdir: false
  output_subdir: null
  run:
    dir: ${run_folder:${resume},outputs/train/${now:%Y-%m-%d_%H-%M-%S_%f}}
  sweep:
    dir: outputs/sweep/${now:%Y-%m-%d_%H-%M-%S_%f}
  job_logging:
    formatters:
      simple:
        format: "%(asctime)s %(message)s"
        datefmt: "%H:%M:%S"
    loggers:
      httpx: {level: WARNING}
      httpx2: {level: WARNING}
