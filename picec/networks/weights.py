"""Weight files: safetensors, with the architecture and a format version in the metadata."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from threading import get_ident
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.modules.module import register_module_parameter_registration_hook

from picec.errors import InputError, about
from picec.io.atomic import atomic_write
from picec.networks.attentive import Attentive
from picec.networks.light import Light
from picec.networks.model import Architecture, PicEC
from picec.networks.paper import Paper
from picec.networks.shipped import SHIPPED

FORMAT_VERSION = 1
RUN_WEIGHTS = "weights.safetensors"
NETWORK = "picec_network"
"""The key under which a checkpoint has a weight file's metadata."""
TRUSTED_MODULES = "PICEC_MODULES"
"""The environment variable that lists the modules of a user's own architectures, with commas."""

Builder = Callable[[dict[str, Any], dict[str, str]], nn.Module]
"""An untrained network, from its architecture's fields and the file's metadata."""


def load_model(source: str | Path | None = None) -> PicEC:
    """The model in a weight file or a training run's folder; by default the shipped one."""
    return read_weights(SHIPPED if source is None else source, BUILDERS)


def _builder(architecture: type[Architecture] | None) -> Builder:
    def build(fields: dict[str, Any], metadata: dict[str, str]) -> PicEC:
        model = PicEC((architecture or _custom_class(metadata["class"]))(**fields))
        model.trained = set(json.loads(metadata["trained"]))
        return model

    return build


def _custom_class(name: str) -> type[Architecture]:
    """Only the user names modules to import. A file could name one that does harm on import."""
    module, _, attribute = name.rpartition(".")
    if module in os.environ.get(TRUSTED_MODULES, "").split(","):
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(f"cannot import {module} ({error}); is it on PYTHONPATH?") from error
    if module not in sys.modules:
        raise InputError(
            f"it needs the class {name!r}; if you trust that code, "
            f"name its module in the variable {TRUSTED_MODULES}"
        )
    found = vars(sys.modules[module]).get(attribute)
    if not (isinstance(found, type) and issubclass(found, Architecture)):
        raise InputError(f"{name!r} is not a subclass of picec's Architecture")
    return found


BUILT_IN = (Paper, Light, Attentive)
BUILDERS = {kind.name: _builder(kind) for kind in BUILT_IN} | {Architecture.name: _builder(None)}


def describe_network(network: Any, also_trained: Iterable[str] = ()) -> dict[str, str]:
    """The metadata of a network, whose `architecture` is a dataclass of plain values."""
    kind = type(network.architecture)
    name, metadata = kind.name, {"format": "picec", "format_version": str(FORMAT_VERSION)}
    if isinstance(network, PicEC):
        metadata["trained"] = json.dumps(sorted(network.trained.union(also_trained)))
        if kind not in BUILT_IN:
            name, metadata["class"] = Architecture.name, f"{kind.__module__}.{kind.__qualname__}"
    return metadata | {"architecture": json.dumps({"name": name, **asdict(network.architecture)})}


def save_model(network: nn.Module, path: Path) -> None:
    # Copies, because safetensors refuses tied weights.
    tensors = {key: x.cpu().contiguous().clone() for key, x in network.state_dict().items()}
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
    if not isinstance(checkpoint, dict) or NETWORK not in checkpoint:
        raise InputError(f"{path} is not a checkpoint of picec-train or lrtc-train")
    state = checkpoint["state_dict"].items()
    tensors = {
        key.removeprefix("model."): value for key, value in state if key.startswith("model.")
    }
    if sum(map(torch.numel, tensors.values())) > path.stat().st_size:  # as views can
        raise InputError(f"{path} is damaged: it claims more weights than it holds")
    return tensors, checkpoint[NETWORK]


def read_weights(source: str | Path, builders: Mapping[str, Builder]) -> Any:
    """The float32 network in a weight file, a checkpoint or a run's folder."""
    path = Path(source).expanduser()
    if path.is_dir():
        path /= RUN_WEIGHTS
    if (suffix := path.suffix.lower()) == ".onnx":
        raise InputError(f"{path} is an ONNX model; this needs a weight file, checkpoint or run")
    pickled = suffix in (".ckpt", ".pt", ".pth")
    tensors, metadata = (_checkpoint_tensors if pickled else read_tensors)(path)
    if metadata.get("format") != "picec":
        raise InputError(f"{path} is not a picec weight file")
    if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
        raise InputError(f"{path} has the newer format version {version}; upgrade picec")
    with about(path):
        return restore(tensors, metadata, builders)


def restore(
    tensors: Mapping[str, Tensor], metadata: dict[str, str], builders: Mapping[str, Builder]
) -> nn.Module:
    """The network that `metadata` describes, with these weights."""
    for key, tensor in tensors.items():
        if not tensor.isfinite().all():
            raise InputError(f"the weights of {key} are NaN or infinite")
    try:
        fields = json.loads(metadata["architecture"])
        if (name := fields.pop("name")) not in builders:
            raise InputError(f"it holds a {name} model, where {' or '.join(builders)} is needed")
        # The fork leaves the caller's random state alone.
        with _no_larger_than(tensors.values()), torch.random.fork_rng(devices=[]):
            network = builders[name](fields, metadata)
        network.load_state_dict(tensors)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError("it does not hold a model that this version of picec knows") from error
    return network


@contextmanager
def _no_larger_than(tensors: Collection[Tensor]) -> Iterator[None]:
    """Stop the building of a network that claims to be far wider or deeper than its weights.

    A layer registers a parameter before it fills it, so its memory is never touched.
    """
    # Spectral norm and tied weights register a parameter more than once.
    parameters, values = 4 * len(tensors), 4 * sum(map(torch.numel, tensors))
    thread = get_ident()

    def spend(_: nn.Module, __: str, parameter: Tensor) -> None:
        nonlocal parameters, values
        if get_ident() == thread:  # the hook is global
            parameters, values = parameters - 1, values - parameter.numel()
            if min(parameters, values) < 0:
                raise InputError("it describes more or wider layers than it has weights for")

    with register_module_parameter_registration_hook(spend):
        yield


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
