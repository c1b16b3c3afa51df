"""The `lrtc` command."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lrtc.settings import METHODS
from picec.atomic import check_output
from picec.cli import Parser, add_shared_options


def _complete(arguments: argparse.Namespace) -> None:
    from lrtc import files

    method = METHODS[arguments.method]
    if arguments.trust is not None:
        method = replace(method, trust=arguments.trust)
    mask_file = arguments.missing or arguments.observed
    source = files.read_tensor(arguments.data)
    missing = files.read_tensor_mask(mask_file) != bool(arguments.observed) if mask_file else None
    check_output(
        arguments.output, arguments.data, mask_file or arguments.data, overwrite=arguments.overwrite
    )
    files.check_writable(source, arguments.output)

    from lrtc.completion import complete

    result = complete(
        source.pixels, missing, method, weights=arguments.weights, device=arguments.device
    )
    files.write_tensor(source, result.data, arguments.output)
    print(f"{arguments.output}: {result.summary()}")


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(
        prog="lrtc", description="Fill in what is missing from videos, cubes and scans."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    complete = commands.add_parser("complete", help="complete a tensor or an image")
    complete.add_argument(
        "data", type=Path, metavar="DATA", help="an image, or .npy as height x width x bands"
    )
    masks = complete.add_mutually_exclusive_group()
    masks.add_argument(
        "--missing",
        type=Path,
        metavar="MASK",
        help="image or .npy, white or 1 where missing; NaN in DATA is too",
    )
    masks.add_argument("--observed", type=Path, metavar="MASK", help="white or 1 where observed")
    complete.add_argument(
        "--method", choices=list(METHODS), default="auto", help="default: auto, which is dap"
    )
    complete.add_argument(
        "--trust",
        type=float,
        help="dap's trust in the generator, 0 (off) to 1 (default: estimated)",
    )
    add_shared_options(complete)
    complete.set_defaults(command=_complete)
    parser.run(argv)
