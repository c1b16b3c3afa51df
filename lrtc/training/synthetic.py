"""Videos, spectral cubes and scans made up from still photos, since real ones are scarce.

Each maker takes photos (N, 3, H, W) in [0, 1] and gives stacks (N, bands, side, side).
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from lrtc.training.random_fields import RandomFields

LAYERS = 3
"""A background and two sets of objects, each cut from another photo."""


def _paths(random: RandomFields, count: int, frames: int, side: int, speed: Tensor) -> Tensor:
    """Where each pixel of each frame looks, in pixels from the centre: (N, frames, S, S, 2)."""
    line = torch.arange(side, device=random.device) - (side - 1) / 2
    grid = torch.stack(torch.meshgrid(line, line, indexing="xy"))
    if frames == 1:  # a spectral cube's scene
        return grid.permute(1, 2, 0).expand(count, 1, -1, -1, -1)
    steady = random.log_uniform(1.5, 30, count, 1, 1)
    shake = random.chance(0.3, count, 1, 1) * random.uniform(0, 0.4, count, 1, 1)
    rigid = speed * (
        steady * random.curves(count, 6, frames, steady) + shake * random.normal(count, 6, frames)
    )
    rigid = rigid - rigid[..., frames // 2, None]
    turn = (rigid[:, 2:] * random.uniform(0, 0.4, count, 1, 1) / side).tanh().view(count, 2, 2, -1)
    moved = grid[None, :, None] + rigid[:, :2, :, None, None]
    moved = moved + torch.einsum("nabt,bij->natij", turn / 2, grid)

    width, pace = random.log_uniform(4, 20, count, 1, 1), random.log_uniform(1, 12, count, 1, 1)
    bend = (speed * pace * random.uniform(-0.3, 0.6, count, 1, 1)).clamp_min(0).minimum(width / 3)
    modes = random.field((count, 6, side, side), *[width[..., None]] * 2).unflatten(1, (2, 3))
    bent = torch.einsum("namij,nmt->natij", modes, bend * random.curves(count, 3, frames, pace))
    return (moved + bent).permute(0, 2, 3, 4, 1)


def _layers(photos: Tensor, frames: int, side: int, random: RandomFields) -> tuple[Tensor, Tensor]:
    """Colours (layers, N, 3, frames, S, S) and opacities (layers, N, 1, frames, S, S)."""
    count, size = LAYERS * len(photos), photos.shape[-1]
    pictures = torch.cat([photos.roll(layer, 0).rot90(layer, (2, 3)) for layer in range(LAYERS)])
    blob = random.log_uniform(5, 24, count, 1, 1, 1)
    shapes = random.field((count, 1, size, size), blob, blob) - random.uniform(
        0, 1.6, count, 1, 1, 1
    )
    opacity = (shapes * blob * random.uniform(2, 8, count, 1, 1, 1)).sigmoid()
    opacity = opacity * random.chance(0.6 if frames > 1 else 0.3, count, 1, 1, 1)

    speed = random.log_uniform(0.15, 5, count, 1, 1)
    speed[: len(photos)] *= random.chance(0.55, len(photos), 1, 1)  # a camera on a tripod
    zoom = 1.7 - random.uniform(0, 1.2, count, 1, 1, 1, 1)
    centre = random.uniform(-0.2, 0.2, count, 1, 1, 1, 2)
    grid = centre + _paths(random, count, frames, side, speed) * zoom * 2 / size
    seen = F.grid_sample(
        torch.cat([pictures, opacity], 1), grid.flatten(1, 2), "bicubic", "reflection", False
    )
    seen = seen.clamp(0, 1).view(LAYERS, len(photos), 4, frames, side, side)
    return seen[:, :, :3], seen[:, :, 3:]


def _composite(layers: Tensor, opacity: Tensor) -> Tensor:
    scene = layers[0]
    for layer, share in zip(layers[1:], opacity[1:], strict=True):
        scene = scene.lerp(layer, share)
    return scene


def _footage(photos: Tensor, frames: int, side: int, random: RandomFields) -> Tensor:
    """(N, 3, frames, S, S), with flicker and now and then a cut."""
    count = len(photos)
    video = _composite(*_layers(photos, frames, side, random))
    flicker = random.curves(count, 1, frames, random.log_uniform(0.3, 10, count, 1, 1))
    video = video * (1 + random.log_uniform(3e-4, 0.04, count, 1, 1) * flicker)[..., None, None]
    time = torch.arange(frames, device=random.device)[:, None, None]
    cut = time > random.uniform(0, 12 * frames, count, 1, 1, 1, 1)
    return torch.where(cut, video.roll(1, 0).flip(3), video)


def grey_video(photos: Tensor, bands: int, side: int, random: RandomFields) -> Tensor:
    return _footage(photos, bands, side, random).mean(dim=1)


def color_video(photos: Tensor, bands: int, side: int, random: RandomFields) -> Tensor:
    """The channels of one frame after those of another."""
    video = _footage(photos, math.ceil(bands / 3), side, random)
    return video.transpose(1, 2).flatten(1, 2)[:, :bands]


def _spectra(colors: Tensor, bands: int, random: RandomFields) -> Tensor:
    """Gives each colour (N, 3, S, S) a spectrum: a smooth function of it, new for each picture."""
    count = len(colors)
    linear = (colors + 0.01) ** random.uniform(1, 2.2, count, 1, 1, 1)
    light = linear.mean(dim=1, keepdim=True)
    hue = (linear + 0.01) / (light + 0.01) - 1
    smoothness = random.log_uniform(1.2, 10, count, 1, 1)
    mixed = torch.einsum(
        "ncb,ncij->nbij", (2.5 * random.curves(count, 3, bands, smoothness)).softmax(1), linear
    )
    # Real materials span more than three dimensions.
    traits = torch.einsum("nkc,ncij->nkij", random.normal(count, 8, 4), torch.cat([hue, light], 1))
    traits = (
        traits * random.log_uniform(0.7, 4, count, 8, 1, 1) + random.normal(count, 8, 1, 1)
    ).sin()
    tints = random.curves(count, 8, bands, smoothness * random.uniform(0.4, 1.2, count, 8, 1))
    tints = tints * random.log_uniform(0.02, 0.35, count, 1, 1) * random.uniform(0, 1, count, 8, 1)
    own = random.uniform(0, 0.7, count, 1, 1) * random.curves(count, 1, bands, smoothness)
    return mixed * (torch.einsum("nkb,nkij->nbij", tints, traits) + own.mT[..., None]).exp()


def spectral_cube(photos: Tensor, bands: int, side: int, random: RandomFields) -> Tensor:
    count = len(photos)
    colors, opacity = _layers(photos, 1, side, random)
    spectra = _spectra(colors.flatten(0, 1)[:, :, 0], bands, random).unflatten(0, (LAYERS, count))
    spectra[0] *= torch.where(random.chance(0.2, count, 1, 1, 1), 0.05, 1)  # a dark backdrop
    cube = _composite(spectra, opacity[:, :, 0])

    # A lens focuses and places each wavelength a little differently.
    drift = random.curves(count, 3, bands, random.log_uniform(4, 20, count, 1, 1))[..., None, None]
    blur = (drift[:, 0] * random.log_uniform(0.1, 1.2, count, 1, 1, 1)).square()
    blur = blur + random.uniform(-0.7, 1, count, 1, 1, 1).clamp_min(0)
    shift = drift[:, 1:] * random.log_uniform(0.02, 0.4, count, 1, 1, 1, 1)
    frequency = torch.fft.fftfreq(side + 16, 1 / math.tau, device=random.device)
    rows, columns = frequency[:, None], frequency
    lens = -blur * (rows**2 + columns**2) / 2 + 1j * (shift[:, 0] * rows + shift[:, 1] * columns)
    padded = torch.fft.fft2(F.pad(cube, (8, 8, 8, 8), "reflect"))
    cube = torch.fft.ifft2(padded * lens.exp()).real[..., 8:-8, 8:-8]

    # Sunlight has narrow absorption lines, and sensors uneven gains.
    lines = random.curves(count, 1, bands, random.log_uniform(0.2, 2, count, 1, 1))
    cube = cube * (-lines.square() * random.log_uniform(1e-3, 0.4, count, 1, 1)).exp().mT[..., None]
    return cube / cube.amax((1, 2, 3), keepdim=True).clamp_min(1e-3)


def _tissues(depth: Tensor, spacing: Tensor, random: RandomFields) -> Tensor:
    """Layers of constant brightness between the level sets of `depth`, which is in voxels."""
    count = len(depth)
    borders = (random.uniform(0.3, 1.7, 4, count, 1, 1, 1).cumsum(0) - 2.5) * spacing
    levels = random.uniform(0, 1, 5, count, 1, 1, 1)
    levels = torch.where(random.chance(0.4, count, 1, 1, 1), levels.sort(0).values, levels)
    edges = ((depth - borders) / random.log_uniform(0.15, 0.7, count, 1, 1, 1)).sigmoid()
    return levels[0] + (levels.diff(dim=0) * edges).sum(0)


def scan(photos: Tensor, bands: int, side: int, random: RandomFields) -> Tensor:
    """Folded tissue inside a layered shell. It takes nothing from the photos but their number."""
    count = len(photos)
    thickness = random.log_uniform(0.5, 3.5, count, 1, 1, 1).clamp_min(1)

    def field(length: Tensor) -> Tensor:
        shape = (count, bands + 6, side + 16, side + 16)
        return random.field(shape, length / thickness, length, length)[:, :bands, :side, :side]

    fold, body = random.log_uniform(2.2, 7, count, 1, 1, 1), random.uniform(12, 24, count, 1, 1, 1)
    grain, folds, outline = field(random.uniform(0.7, 2, count, 1, 1, 1)), field(fold), field(body)
    rough = grain * random.log_uniform(0.03, 0.5, count, 1, 1, 1)
    inner = _tissues(fold * (folds + 0.6 * outline) + rough, fold * 0.6, random)
    depth = body * (outline + random.uniform(0, 1.2, count, 1, 1, 1)) + rough / 2
    depth = depth + folds * random.log_uniform(0.2, 2, count, 1, 1, 1)
    shell = random.uniform(1.5, 4, count, 1, 1, 1)
    volume = _tissues(depth, shell, random).lerp(inner, (2 * (depth - 2.5 * shell)).sigmoid())
    volume = volume * (1 + random.log_uniform(0.005, 0.1, count, 1, 1, 1) * (grain + folds / 2))
    return volume * (2.5 * (depth + 3 * shell)).sigmoid()


def recorded(stacks: Tensor, random: RandomFields) -> Tensor:
    """As an instrument gives them: with noise, with any contrast, and some as negatives."""
    count, bands = stacks.shape[:2]
    contrast = random.log_uniform(0.2, 4, count, 1, 1, 1).clamp_max(1)
    offset = (1 - contrast) * random.uniform(-0.7, 1, count, 1, 1, 1).clamp_min(0)
    uneven = random.uniform(-0.7, 0.7, count, 1, 1).clamp_min(0)
    by_band = uneven * random.curves(count, 1, bands, random.log_uniform(1, 8, count, 1, 1))
    sigma = random.log_uniform(6e-4, 0.02, count, 1, 1, 1) * by_band.exp().mT[..., None]
    noise = random.field(
        stacks.shape, *[random.uniform(-0.8, 0.8, count, 1, 1, 1).clamp_min(0)] * 2
    )
    values = offset + contrast * (stacks + sigma * noise).abs()
    return torch.where(random.chance(0.15, count, 1, 1, 1), 1 - values, values)
