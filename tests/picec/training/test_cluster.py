import os

import pytest

from picec import InputError
from picec.training.cluster import cluster_environment
from picec.training.settings import TrainerSettings

SBATCH = {"SLURM_NTASKS": "8", "SLURM_NNODES": "2", "SLURM_PROCID": "0", "SLURM_JOB_NAME": "job"}
SRUN = SBATCH | {"SLURM_STEP_NUM_TASKS": "8", "SLURM_STEP_NUM_NODES": "2", "SLURM_PROCID": "5"}
TORCHRUN = {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "8", "LOCAL_WORLD_SIZE": "4", "RANK": "5"}


@pytest.mark.parametrize("variables", [SBATCH, SRUN | {"SLURM_PTY_PORT": "1"}])
def test_an_allocation_or_a_shell_starts_no_ranks(monkeypatch, variables):
    monkeypatch.setattr(os, "environ", variables.copy())
    assert not cluster_environment(TrainerSettings(devices=2)).creates_processes_externally


@pytest.mark.parametrize("variables", [SRUN, SBATCH | TORCHRUN])
def test_a_launchers_tasks_are_the_ranks(monkeypatch, variables):
    monkeypatch.setattr(os, "environ", variables.copy())
    cluster = cluster_environment(TrainerSettings(devices=4, num_nodes=2))
    cluster.validate_settings(4, 2)
    assert (cluster.global_rank(), cluster.world_size()) == (5, 8)
    with pytest.raises(InputError, match=r"set trainer\.devices=4 trainer\.num_nodes=2"):
        cluster_environment(TrainerSettings())
