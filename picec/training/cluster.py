"""Who starts the ranks: `srun`, `torchrun`, or Lightning itself."""

import os

from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)

from picec.errors import InputError
from picec.experiments.records import srun_step
from picec.training.settings import TrainerSettings


def cluster_environment(settings: TrainerSettings) -> ClusterEnvironment:
    """Lightning's own choice takes an allocation's tasks for ranks, and waits for them for ever.

    Only `srun` starts tasks, and only it sets the variables of a step.
    """
    if TorchElasticEnvironment.detect():
        ranks = int(os.environ["WORLD_SIZE"])
        _check("torchrun", ranks, ranks // int(os.environ["LOCAL_WORLD_SIZE"]), settings)
        return TorchElasticEnvironment()
    if srun_step():
        tasks, nodes = (int(os.environ[f"SLURM_STEP_NUM_{what}"]) for what in ("TASKS", "NODES"))
        _check("srun", tasks, nodes, settings)
        # Lightning insists on these, which `srun --ntasks` leaves unset or at the allocation's.
        os.environ["SLURM_NTASKS_PER_NODE"] = str(settings.devices)
        os.environ["SLURM_NNODES"] = str(settings.num_nodes)
        return SLURMEnvironment(auto_requeue=False)
    if settings.num_nodes > 1 and not {"MASTER_ADDR", "MASTER_PORT", "NODE_RANK"} <= set(
        os.environ
    ):
        raise InputError(
            f"num_nodes={settings.num_nodes} needs srun with a task for each device, torchrun, "
            "or MASTER_ADDR, MASTER_PORT and NODE_RANK on each node"
        )
    return LightningEnvironment()


def _check(launcher: str, ranks: int, nodes: int, settings: TrainerSettings) -> None:
    if ranks % nodes:
        raise InputError(
            f"{launcher} started {ranks} tasks, which {nodes} nodes cannot share evenly"
        )
    if (settings.devices, settings.num_nodes) != (ranks // nodes, nodes):
        raise InputError(
            f"{launcher} started {ranks} task(s) on {nodes} node(s), and each takes one device; "
            f"set trainer.devices={ranks // nodes} trainer.num_nodes={nodes}"
        )
