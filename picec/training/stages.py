"""PIC-EC's four stages (sections 3.3 and 4.3)."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from kornia.color import rgb_to_grayscale
from torch import Tensor, nn
from torch._functorch import config as functorch_config

from picec.errors import InputError
from picec.guides.inputs import Example
from picec.io.image_grid import panels
from picec.losses import terms as losses
from picec.losses.perceptual import Perceptual
from picec.metrics import image as metrics
from picec.networks.discriminator import FeatureDiscriminator, PatchDiscriminator
from picec.networks.model import GENERATORS, PicEC, Prediction
from picec.networks.weights import NETWORK, describe_network
from picec.training.gan import GANModule, GeneratorPass
from picec.training.settings import CustomLoss, StageSettings

PANEL_ROWS = 4


class PicECStage(GANModule):
    model: PicEC
    trains: ClassVar[tuple[str, ...]]
    discriminator_channels: ClassVar[int] = 3

    def __init__(
        self,
        model: PicEC,
        settings: StageSettings,
        perceptual: Perceptual | None = None,
        precision: str = "auto",
        seed: int = 0,
        custom_losses: Mapping[str, CustomLoss] | None = None,
    ) -> None:
        super().__init__(model, settings, precision)
        self.perceptual, self.seed = perceptual, seed
        if (adversary := settings.adversary).enabled and adversary.kind == "features":
            assert perceptual is not None
            self.discriminator = FeatureDiscriminator(perceptual.shapes[1:], adversary.width)
        elif adversary.enabled:
            self.discriminator = PatchDiscriminator(self.discriminator_channels, adversary.width)
        given = (custom_losses or {}).items()
        self.custom_losses = {name: loss for name, loss in given if self.name in loss.stages}
        self.loss_weights |= {name: loss.weight for name, loss in self.custom_losses.items()}

    def setup(self, stage: str) -> None:
        # Frozen generators are in eval mode too, or spectral norm would go on changing them.
        for name in GENERATORS:
            self.model.get_submodule(name).train(name in self.trains).requires_grad_(
                name in self.trains
            )

    def on_fit_start(self) -> None:
        # They are no submodules, so that checkpoints do not depend on them.
        for loss in self.custom_losses.values():
            if isinstance(loss.function, nn.Module):
                loss.function.to(self.device).eval().requires_grad_(False)

    def generator_parameters(self) -> Iterator[Tensor]:
        for name in self.trains:
            yield from self.model.get_submodule(name).parameters()

    def compile_networks(self) -> None:
        for network in self.model.children():
            network.compile()
        if self.perceptual is not None:
            # A balanced feature discriminator goes back through VGG twice, which this forbids.
            functorch_config.donated_buffer = False
            self.perceptual.features = torch.compile(self.perceptual.features)  # type: ignore[method-assign]

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """The other generators stay as they are: one may have been trained at the same time."""
        others = tuple(f"model.{name}." for name in GENERATORS if name not in self.trains)
        kept = {key: value for key, value in self.state_dict().items() if key.startswith(others)}
        return super().load_state_dict({**state_dict, **kept}, *args, **kwargs)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[NETWORK] = describe_network(self.model, self.trains)

    def panels(self, batch: Example) -> list[dict[str, np.ndarray]]:
        with self.autocast():
            result = self.model(batch.known, batch.hole)
        layers = (
            x[:PANEL_ROWS].movedim(1, 3).cpu().numpy()
            for x in (*result, batch.truth.image, batch.hole)
        )
        return [
            panels(truth, hole[..., 0], image, edges[..., 0], colors)
            for image, edges, colors, truth, hole in zip(*layers, strict=True)
        ]

    def edge_path(self, batch: Example) -> tuple[Prediction, dict[str, Tensor]]:
        """G1's prediction and its direct losses."""
        edges = self.model.edges(batch.known, batch.hole)
        terms = {"focal": losses.focal(edges.raw, batch.truth.edges, batch.hole)}
        return edges, terms | self.custom_terms("edges", edges, batch)

    def color_path(self, batch: Example) -> tuple[Prediction, dict[str, Tensor]]:
        """G2's prediction and its direct losses."""
        colors = self.model.colors(batch.known, batch.hole)
        terms = {"color": losses.pixel(colors.raw, batch.truth.colors, batch.hole)}
        return colors, terms | self.custom_terms("colors", colors, batch)

    def custom_terms(self, layer: str, prediction: Prediction, batch: Example) -> dict[str, Tensor]:
        terms = {
            name: loss.function(prediction.composite, getattr(batch.truth, layer), batch.hole)
            for name, loss in self.custom_losses.items()
            if loss.compares == layer
        }
        for name, value in terms.items():
            if not isinstance(value, Tensor) or value.ndim:
                raise InputError(f"losses.{name} must give a tensor that holds a single number")
        return terms


class EdgeStage(PicECStage):
    """G1 against D1, which sees the edges beside the grey photo (equations 8 to 13)."""

    name = "edge"
    trains = ("edge",)
    score_names = ("precision", "recall", "f1", "f1_within_1px")
    best_by = ("f1_within_1px", 1)
    discriminator_channels = 2
    matches_features = True

    def generate(self, batch: Example) -> GeneratorPass:
        (logits, edges), terms = self.edge_path(batch)
        grey = rgb_to_grayscale(batch.truth.image)
        real, fake = (torch.cat([drawn, grey], dim=1) for drawn in (batch.truth.edges, edges))
        return GeneratorPass(logits, terms, [real], [fake])

    def scores(self, batch: Example) -> dict[str, Tensor]:
        with self.autocast():
            edges = self.model.edges(batch.known, batch.hole).composite
        exact, near = (
            metrics.edge_scores(edges, batch.truth.edges, batch.hole, px) for px in (0, 1)
        )
        return exact | {"f1_within_1px": near["f1"]}


class ColorStage(PicECStage):
    """G2 against D2 (equations 16 to 21)."""

    name = "color"
    trains = ("color",)
    score_names = ("hole_l1", "smooth_fill_hole_l1")
    best_by = ("hole_l1", -1)
    matches_features = True

    def generate(self, batch: Example) -> GeneratorPass:
        (raw, colors), terms = self.color_path(batch)
        return GeneratorPass(raw, terms, [batch.truth.colors], [colors])

    def scores(self, batch: Example) -> dict[str, Tensor]:
        known, truth, hole = batch
        with self.autocast():
            colors = self.model.colors(known, hole).composite
        return {
            "hole_l1": metrics.l1(colors, truth.colors, hole),
            "smooth_fill_hole_l1": metrics.l1(known.colors, truth.colors, hole),
        }


class CompletionStage(PicECStage):
    """G3 against D3 (equations 24 to 29), on the maps of the frozen G1 and G2."""

    name = "completion"
    trains: ClassVar[tuple[str, ...]] = ("completion",)
    score_names = ("hole_psnr", "psnr", "ssim", "l1")
    best_by = ("hole_psnr", 1)

    def generate(self, batch: Example) -> GeneratorPass:
        return self.complete(batch, *self.guides(batch))

    def guides(self, batch: Example) -> tuple[Tensor, Tensor]:
        """Predicted maps; the true ones stand in for a path that has not been trained."""
        (known, truth, hole), ready = batch, self.model.trained.union(self.trains)
        return (
            self.model.edges(known, hole).composite if "edge" in ready else truth.edges,
            self.model.colors(known, hole).composite if "color" in ready else truth.colors,
        )

    def complete(self, batch: Example, edges: Tensor, colors: Tensor) -> GeneratorPass:
        known, truth, hole = batch
        # Some true maps teach G3 to follow its guides, and so a user's strokes.
        rng = np.random.default_rng([self.seed, self.micro_step, self.global_rank])
        chosen = torch.from_numpy(rng.random((2, len(hole), 1, 1, 1)) < self.settings.true_maps)
        true_edges, true_colors = chosen.to(hole.device)
        edges = torch.where(true_edges, truth.edges, edges)
        colors = torch.where(true_colors, truth.colors, colors)

        image = self.model.image(known, edges, colors, hole)
        terms = {"pixel": losses.pixel(image.raw, truth.image, hole)}
        real, fake = [truth.image], [image.composite]
        if self.perceptual is not None:
            features, true_features = map(self.perceptual.features, (image.composite, truth.image))
            terms["perceptual"] = self.perceptual.distance(features, true_features)
            if isinstance(self.discriminator, FeatureDiscriminator):
                # The first layer is large, and holds little that the pixels do not.
                real, fake = real + true_features[1:], fake + features[1:]
        return GeneratorPass(
            image.raw, terms | self.custom_terms("image", image, batch), real, fake
        )

    def scores(self, batch: Example) -> dict[str, Tensor]:
        known, truth, hole = batch
        with self.autocast():
            image = self.model.image(known, *self.guides(batch), hole).composite
        return {
            "hole_psnr": metrics.psnr(image, truth.image, hole),
            "psnr": metrics.psnr(image, truth.image),
            "ssim": metrics.ssim(image, truth.image),
            "l1": metrics.l1(image, truth.image),
        }


class JointStage(CompletionStage):
    """All three generators end to end against D3 alone. G1 and G2 keep their direct losses."""

    name = "joint"
    trains = GENERATORS

    def generate(self, batch: Example) -> GeneratorPass:
        (edges, edge_terms), (colors, color_terms) = self.edge_path(batch), self.color_path(batch)
        generated = self.complete(batch, edges.composite, colors.composite)
        generated.losses |= edge_terms | color_terms
        return generated


STAGES: dict[str, type[PicECStage]] = {
    stage.name: stage for stage in (EdgeStage, ColorStage, CompletionStage, JointStage)
}
