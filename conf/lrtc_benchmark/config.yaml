# lrtc-benchmark. Every key and its default is in lrtc/benchmark/settings.py.
defaults:
  - lrtc_benchmark_schema
  - common
  - _self_
  - solver: shared
  - prior: shipped
  - logger: offline
  - launcher: null
  - experiment: null

hydra:
  searchpath: ["file://${conf_folder:}"]
  job:
    name: benchmark
  run:
    dir: outputs/benchmark/${now:%Y-%m-%d_%H-%M-%S_%f}
