"""PIC-EC's four stages (sections 3.3 and 4.3)."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from kornia.color import rgb_to_grayscale
from torch import Tensor

from picec.guides.inputs import Example
from picec.io.image_grid import panels
from picec.losses import terms as losses
from picec.losses.perceptual import Perceptual
from picec.metrics import image as metrics
from picec.networks.discriminator import PatchDiscriminator
from picec.networks.model import GENERATORS, PicEC
from picec.networks.weights import NETWORK, describe_network
from picec.training.gan import Attempt, Stage
from picec.training.settings import StageSettings

PANEL_ROWS = 4


class PicECStage(Stage):
    model: PicEC
    trains: ClassVar[tuple[str, ...]]
    judged_channels: ClassVar[int] = 3

    def __init__(
        self,
        model: PicEC,
        settings: StageSettings,
        perceptual: Perceptual | None = None,
        precision: str = "auto",
        seed: int = 0,
    ) -> None:
        adversary = settings.adversary
        judge = (
            PatchDiscriminator(self.judged_channels, adversary.width) if adversary.enabled else None
        )
        super().__init__(model, settings, judge, precision)
        self.perceptual, self.seed = perceptual, seed

    def setup(self, stage: str) -> None:
        # Frozen generators are in eval mode too, or spectral norm would go on changing them.
        for name in GENERATORS:
            self.model.get_submodule(name).train(name in self.trains).requires_grad_(
                name in self.trains
            )

    def generator_parameters(self) -> Iterator[Tensor]:
        for name in self.trains:
            yield from self.model.get_submodule(name).parameters()

    def compile_networks(self) -> None:
        for network in (*self.model.children(), self.perceptual):
            if network is not None:
                network.compile()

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

    def edge_path(self, batch: Example) -> tuple[Tensor, Tensor]:
        """The composite edge map and its focal loss."""
        logits, composite = self.model.edges(batch.known, batch.hole)
        return composite, losses.focal(logits, batch.truth.edges, batch.hole)

    def color_path(self, batch: Example) -> tuple[Tensor, Tensor]:
        """The composite colour map and its pixel loss."""
        colors, composite = self.model.colors(batch.known, batch.hole)
        return composite, losses.pixel(colors, batch.truth.colors, batch.hole)


class EdgeStage(PicECStage):
    """G1 against D1, which sees the edges beside the grey photo (equations 8 to 13)."""

    name = "edge"
    trains = ("edge",)
    score_names = ("precision", "recall", "f1", "f1_within_1px")
    best_by = ("f1_within_1px", 1)
    judged_channels = 2
    matches_features = True

    def attempt(self, batch: Example) -> Attempt:
        edges, focal = self.edge_path(batch)
        grey = rgb_to_grayscale(batch.truth.image)
        real, fake = (torch.cat([drawn, grey], dim=1) for drawn in (batch.truth.edges, edges))
        return Attempt({"focal": focal}, real, fake)

    def scores(self, batch: Example) -> dict[str, Tensor]:
        with self.autocast():
            edges, _ = self.edge_path(batch)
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

    def attempt(self, batch: Example) -> Attempt:
        colors, loss = self.color_path(batch)
        return Attempt({"color": loss}, batch.truth.colors, colors)

    def scores(self, batch: Example) -> dict[str, Tensor]:
        known, truth, hole = batch
        with self.autocast():
            colors, _ = self.color_path(batch)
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

    def attempt(self, batch: Example) -> Attempt:
        return self.complete(batch, *self.guides(batch))

    def guides(self, batch: Example) -> tuple[Tensor, Tensor]:
        """Predicted maps; the true ones stand in for a path that has not been trained."""
        ready = self.model.trained.union(self.trains)
        return (
            self.edge_path(batch)[0] if "edge" in ready else batch.truth.edges,
            self.color_path(batch)[0] if "color" in ready else batch.truth.colors,
        )

    def complete(self, batch: Example, edges: Tensor, colors: Tensor) -> Attempt:
        known, truth, hole = batch
        # Some true maps teach G3 to follow its guides, and so a user's strokes.
        rng = np.random.default_rng([self.seed, self.global_step, self.global_rank])
        chosen = torch.from_numpy(rng.random((2, len(hole), 1, 1, 1)) < self.settings.true_maps)
        true_edges, true_colors = chosen.to(hole.device)
        edges = torch.where(true_edges, truth.edges, edges)
        colors = torch.where(true_colors, truth.colors, colors)

        image, composite = self.model.image(known, edges, colors, hole)
        terms = {"pixel": losses.pixel(image, truth.image, hole)}
        if self.perceptual is not None:
            terms["perceptual"] = self.perceptual(composite, truth.image)
        return Attempt(terms, truth.image, composite)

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

    def attempt(self, batch: Example) -> Attempt:
        edges, focal = self.edge_path(batch)
        colors, color = self.color_path(batch)
        attempt = self.complete(batch, edges, colors)
        attempt.losses |= {"focal": focal, "color": color}
        return attempt


STAGES: dict[str, type[PicECStage]] = {
    stage.name: stage for stage in (EdgeStage, ColorStage, CompletionStage, JointStage)
}
