"""The `picec` command. Heavy modules are imported by the subcommand that needs them."""

import argparse
import logging
from collections.abc import Sequence
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import NoReturn

from picec.errors import one_line_errors


class Parser(argparse.ArgumentParser):
    """Parses, runs the chosen subcommand, and reports every mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")

    def run(self, argv: Sequence[str] | None) -> None:
        self.add_argument("--version", action="version", version=version("picec"))
        arguments = self.parse_args(argv)
        logging.basicConfig(format="%(message)s")
        with one_line_errors():
            arguments.command(arguments)


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="where to write"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace existing output")
    parser.add_argument(
        "--weights",
        type=Path,
        metavar="W",
        help="a weight file or a training run (default: shipped)",
    )
    parser.add_argument("--device", help="cpu, cuda, cuda:1, ... (default: a GPU if there is one)")


def _inpaint(arguments: argparse.Namespace) -> None:
    from picec.jobs import plan, repair

    jobs = plan(arguments.image, arguments.mask, arguments.output, arguments.overwrite)

    from picec.inference import Inpainter

    inpainter = Inpainter.load(arguments.weights, arguments.device, fast=not arguments.plain)
    if repair(jobs, inpainter, arguments.invert_mask):
        raise SystemExit(1)


def _demo(arguments: argparse.Namespace) -> None:
    # Each package registers its own demo, since picec must not import lrtc.
    for demo in entry_points(group="picec.demos"):
        demo.load()(arguments.output)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(prog="picec", description="Fill in what is missing from photos.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    inpaint = commands.add_parser("inpaint", help="repair a photo, or a folder of photos")
    inpaint.add_argument("image", type=Path, metavar="IMAGE", help="a photo or a folder of photos")
    inpaint.add_argument(
        "mask",
        type=Path,
        metavar="MASK",
        help="white where missing: a file, or a folder paired by name",
    )
    add_shared_options(inpaint)
    inpaint.add_argument("--invert-mask", action="store_true", help="black marks what is missing")
    inpaint.add_argument("--plain", action="store_true", help="float32 in place of the fast path")
    inpaint.set_defaults(command=_inpaint)

    demo = commands.add_parser("demo", help="repair a sample photo and a sample video")
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("outputs"),
        help="folder for the pictures (default: outputs)",
    )
    demo.set_defaults(command=_demo)
    parser.run(argv)
