"""The networks that methods draw on: shipped or the user's, each loaded when it is first used."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch

from lrtc.networks.weights import BUILDERS, SHIPPED
from lrtc.priors.inpainters import CRUNetPrior, GeneratorPrior, Prior, user_prior
from lrtc.settings import LowRank, Method
from picec.errors import InputError
from picec.inference.inpainter import Inpainter, shipped
from picec.networks import weights as picec_weights
from picec.networks.model import PicEC
from picec.utils.device import fast_dtype

GENERATOR = "picec"


def _ready(network: Any, device: torch.device) -> Any:
    return network.eval().requires_grad_(False).to(device, fast_dtype(device))


@cache
def _shipped_network(name: str, device: torch.device) -> Any:
    return _ready(picec_weights.read_weights(SHIPPED / f"{name}.safetensors", BUILDERS), device)


def network_kind(source: str) -> str:
    """The name by which methods know the network in a weight file."""
    return _kind(picec_weights.read_weights(source, BUILDERS | picec_weights.BUILDERS))


def _kind(network: Any) -> str:
    return GENERATOR if isinstance(network, PicEC) else network.architecture.name


class Registry:
    """Each of `weights` replaces the shipped network of its kind, and `prior` both inpainters."""

    def __init__(
        self, device: torch.device, weights: Sequence[str | Path] = (), prior: Any = None
    ) -> None:
        self.device, self.own_prior = device, None if prior is None else user_prior(prior)
        self.given: dict[str, Any] = {}
        for source in weights:
            network = picec_weights.read_weights(source, BUILDERS | picec_weights.BUILDERS)
            if (name := _kind(network)) in self.given:
                raise InputError(f"{source} is the second {name} model among the weights")
            self.given[name] = (
                Inpainter.load(source, device) if name == GENERATOR else _ready(network, device)
            )

    def check_used_by(self, method: Method) -> None:
        """Weights or a prior that `method` would pass over in silence are a mistake."""
        if self.own_prior and isinstance(method, LowRank):
            raise InputError("this method uses no inpainter, so it takes no prior")
        used = set(method.networks) - ({GENERATOR, "crunet"} if self.own_prior else set())
        if unused := self.given.keys() - used:
            raise InputError(f"this method has no use for {' or '.join(unused)} weights")

    def network(self, name: str) -> Any:
        return self.given.get(name) or _shipped_network(name, self.device)

    @cached_property
    def for_holes(self) -> Prior:
        return self.own_prior or GeneratorPrior(
            Inpainter((self.given.get(GENERATOR) or shipped(self.device)).runner, texture=False)
        )

    @cached_property
    def for_scattered(self) -> Prior:
        return self.own_prior or CRUNetPrior(self.network("crunet"))
