"""Where the shipped PIC-EC model is. Apart from `weights`, so that configs need no torch."""

from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "pretrained" / "light.safetensors"
