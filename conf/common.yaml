# Hydra's own settings, for every app.
hydra:
  job:
    chdir: false
  output_subdir: null
  callbacks:
    table:
      _target_: picec.experiments.sweeps.SweepTable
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
