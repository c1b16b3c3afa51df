"""Weight files: safetensors, with the architecture and a format version in the metadata."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from picec.errors import InputError
from picec.io.atomic import atomic_write
from picec.networks.light import Light
from picec.networks.model import PicEC
from picec.networks.paper import Paper
from picec.networks.shipped import SHIPPED

FORMAT_VERSION = 1
RUN_WEIGHTS = "weights.safetensors"
NETWORK = "picec_network"
"""The key under which a checkpoint has a weight file's metadata."""

Builder = Callable[[dict[str, Any], dict[str, str]], nn.Module]
"""An untrained network, from its architecture's fields and the file's metadata."""


def load_model(source: str | Path | None = None) -> PicEC:
    """The model in a weight file or a training run's folder; by default the shipped one."""
    return read_weights(SHIPPED if source is None else source, BUILDERS)


def _builder(architecture: Any) -> Builder:
    def build(fields: dict[str, Any], metadata: dict[str, str]) -> PicEC:
        model = PicEC(architecture(**fields))
        model.trained = set(json.loads(metadata["trained"]))
        return model

    return build


BUILDERS = {architecture.name: _builder(architecture) for architecture in (Paper, Light)}


def describe_network(network: Any, also_trained: Iterable[str] = ()) -> dict[str, str]:
    """The metadata of a network, whose `architecture` is a dataclass of plain values."""
    architecture = network.architecture
    metadata = {
        "format": "picec",
        "format_version": str(FORMAT_VERSION),
        "architecture": json.dumps({"name": architecture.name, **asdict(architecture)}),
    }
    if isinstance(network, PicEC):
        metadata["trained"] = json.dumps(sorted(network.trained.union(also_trained)))
    return metadata


def save_model(network: nn.Module, path: Path) -> None:
    tensors = {key: value.cpu().contiguous() for key, value in network.state_dict().items()}
    with atomic_write(path) as file:
        file.write(save(tensors, describe_network(network)))


def read_checkpoint(path: Path) -> dict[str, Any]:
    path.stat()
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged archive can fail anywhere in the unpickler
        raise InputError(f"{path} is damaged or not a checkpoint") from error


def _checkpoint_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    checkpoint = read_checkpoint(path)
    if NETWORK not in checkpoint:
        raise InputError(f"{path} does not name its architecture; give its run's folder")
    state = checkpoint["state_dict"].items()
    tensors = {
        key.removeprefix("model."): value for key, value in state if key.startswith("model.")
    }
    return tensors, checkpoint[NETWORK]


def read_weights(source: str | Path, builders: Mapping[str, Builder]) -> Any:
    """The float32 network in a weight file, a checkpoint or a run's folder."""
    path = Path(source).expanduser()
    if path.is_dir():
        path /= RUN_WEIGHTS
    tensors, metadata = (_checkpoint_tensors if path.suffix == ".ckpt" else read_tensors)(path)
    if metadata.get("format") != "picec":
        raise InputError(f"{path} is not a picec weight file")
    if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
        raise InputError(f"{path} has the newer format version {version}; upgrade picec")
    try:
        fields = json.loads(metadata["architecture"])
        if (name := fields.pop("name")) in builders:
            with torch.random.fork_rng(devices=[]):  # leaves the caller's random state alone
                network = builders[name](fields, metadata)
            network.load_state_dict(tensors)
            return network
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} does not hold a model that this version of picec knows"
        ) from error
    raise InputError(f"{path} holds a {name} model, where {' or '.join(builders)} is needed")


def read_tensors(path: Path, prefix: str = "") -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors of a safetensors file whose names start with `prefix`, and its metadata."""
    if not path.is_file():
        raise InputError(f"{path}: no such weight file")
    try:
        with safe_open(path, framework="pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except SafetensorError as error:
        raise InputError(f"{path} is truncated or not a safetensors file") from error
