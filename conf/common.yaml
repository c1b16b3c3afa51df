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
    handlers:
      file: {delay: true}  # a job that is refused leaves no log in another run's folder
    loggers:
      httpx: {level: WARNING}
      httpx2: {level: WARNING}
