"""The networks that methods draw on: shipped or the user's, each loaded when it is first used."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch

from lrtc.networks.weights import BUILDERS, SHIPPED
from lrtc.priors.inpainters import CRUNetPrior, GeneratorPrior, Prior, user_prior
from lrtc.priors.stacknet import StackNetPrior
from lrtc.settings import Auto, Method
from picec.errors import InputError, about
from picec.inference.inpainter import Inpainter, shipped
from picec.networks import weights as picec_weights
from picec.networks.model import PicEC
from picec.utils.device import fast_dtype

GENERATOR = "picec"
INPAINTERS = {GENERATOR, "crunet", "stacknet"}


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


def networks_used(method: Method, with_prior: bool) -> set[str]:
    """A user's prior stands in for PIC-EC in `auto`, and elsewhere for all the inpainters."""
    replaced = {GENERATOR} if isinstance(method, Auto) else INPAINTERS
    return set(method.networks) - (replaced if with_prior else set())


class Registry:
    """Each of `weights` replaces the shipped network of its kind, and `prior` the inpainters."""

    def __init__(
        self, device: torch.device, weights: Sequence[str | Path] = (), prior: Any = None
    ) -> None:
        self.device, self.own_prior = device, None if prior is None else user_prior(prior)
        self.given: dict[str, Any] = {}
        for source in weights:
            network = picec_weights.read_weights(source, BUILDERS | picec_weights.BUILDERS)
            if (name := _kind(network)) in self.given:
                raise InputError(f"{source} is the second {name} model among the weights")
            with about(source):
                ready = Inpainter.from_model if name == GENERATOR else _ready
                self.given[name] = ready(network, device)

    def check_used_by(self, method: Method) -> None:
        """Weights or a prior that `method` would pass over in silence are a mistake."""
        if self.own_prior and GENERATOR not in method.networks:
            raise InputError("this method uses no inpainter, so it takes no prior")
        used = networks_used(method, with_prior=bool(self.own_prior))
        if not self.own_prior and self.refiner_name == "crunet":
            used -= {"stacknet"}
        if unused := self.given.keys() - used:
            raise InputError(f"this method has no use for {' or '.join(unused)} weights")

    def network(self, name: str) -> Any:
        return self.given.get(name) or _shipped_network(name, self.device)

    @cached_property
    def generator(self) -> Prior:
        """An inpainter of single pictures, which a user's function of the whole stack is not."""

        def inpaint(pictures: torch.Tensor, holes: torch.Tensor) -> torch.Tensor:
            return (self.given.get(GENERATOR) or shipped(self.device)).fill_tensors(pictures, holes)

        return (
            self.own_prior
            if isinstance(self.own_prior, GeneratorPrior)
            else GeneratorPrior(inpaint)
        )

    @property
    def for_holes(self) -> Prior:
        return self.own_prior or self.generator

    @cached_property
    def for_scattered(self) -> Prior:
        return self.own_prior or CRUNetPrior(self.network("crunet"))

    @property
    def refiner_name(self) -> str:
        return "crunet" if "crunet" in self.given else "stacknet"

    def refiner(self, fresh: bool = False) -> Prior:
        """StackNet, unless a CRUNet was given in its place."""
        network = self.network(self.refiner_name)
        return CRUNetPrior(network) if "crunet" in self.given else StackNetPrior(network, fresh)

    @property
    def motion(self) -> Prior:
        from lrtc.priors.motion import MotionPrior

        return MotionPrior(self.generator)
