# picec-evaluate. Every key and its default is in picec/evaluation/settings.py.
defaults:
  - evaluate_schema
  - common
  - _self_
  - data: folder
  - logger: offline
  - launcher: null
  - experiment: null

hydra:
  searchpath: ["file://${conf_folder:}"]
  job:
    name: evaluate
  run:
    dir: outputs/evaluate/${now:%Y-%m-%d_%H-%M-%S_%f}
