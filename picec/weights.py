"""Weight files: safetensors, with the architecture and a format version in the metadata."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from picec.atomic import atomic_write
from picec.errors import InputError
from picec.networks.light import Light
from picec.networks.model import PicEC
from picec.networks.paper import Paper

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "pretrained" / "light.safetensors"
RUN_WEIGHTS = "weights.safetensors"
ARCHITECTURES: dict[str, Any] = {kind.name: kind for kind in (Paper, Light)}


def save_model(model: PicEC, path: Path) -> None:
    architecture: Any = model.architecture
    metadata = {
        "format": "picec",
        "format_version": str(FORMAT_VERSION),
        "architecture": json.dumps({"name": architecture.name, **asdict(architecture)}),
        "trained": json.dumps(sorted(model.trained)),
    }
    tensors = {key: value.cpu().contiguous() for key, value in model.state_dict().items()}
    with atomic_write(path) as file:
        file.write(save(tensors, metadata))


def load_model(source: str | Path | None = None) -> PicEC:
    """The model in a weight file or a training run's folder; by default the shipped one."""
    path = SHIPPED if source is None else Path(source)
    if path.is_dir():
        path /= RUN_WEIGHTS
    tensors, metadata = read_tensors(path)
    if metadata.get("format") != "picec":
        raise InputError(f"{path} is not a picec weight file")
    if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
        raise InputError(f"{path} has the newer format version {version}; upgrade picec")
    try:
        fields = json.loads(metadata["architecture"])
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random state alone
            model = PicEC(ARCHITECTURES[fields.pop("name")](**fields))
        model.trained = set(json.loads(metadata["trained"]))
        model.load_state_dict(tensors)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} does not hold a model that this version of picec knows"
        ) from error
    return model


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
