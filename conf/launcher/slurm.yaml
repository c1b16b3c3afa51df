# @package _global_
# One Slurm job for each job of a sweep. At its time limit or on preemption, it is requeued and
# goes on from its checkpoint. Set the rest as hydra.launcher.partition=NAME and so on.
defaults:
  - override /hydra/launcher: submitit_slurm

hydra:
  launcher:
    name: picec
    gpus_per_node: ${oc.select:trainer.devices,1}
    cpus_per_task: 8
    mem_gb: 32
    timeout_min: 1440
    max_num_timeout: 20
    additional_parameters: {requeue: true}
