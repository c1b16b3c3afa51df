"""The parser and the options that `picec` and `lrtc` share."""

import argparse
import logging
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from picec.errors import one_line_errors
from picec.io.atomic import tidy_stop


class Parser(argparse.ArgumentParser):
    """Parses, runs the chosen subcommand, and reports every mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")

    def run(self, argv: Sequence[str] | None) -> None:
        self.add_argument("--version", action="version", version=version("picec"))
        arguments = self.parse_args(argv)
        logging.basicConfig(format="%(message)s")
        with tidy_stop(), one_line_errors():
            arguments.command(arguments)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="where to write"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace existing output")


def add_model_options(parser: argparse.ArgumentParser, several: bool = False) -> None:
    parser.add_argument(
        "--weights",
        type=Path,
        action="append" if several else "store",
        metavar="W",
        help="a weight file, a checkpoint or a run (default: shipped)"
        if several
        else "a weight file, a run, or an ONNX inpainter: a file, or OWNER/NAME on huggingface.co",
    )
    parser.add_argument("--device", help="cpu, cuda, cuda:1, ... (default: a GPU if there is one)")


def add_mask_values(options: Any) -> None:
    """`options` is a parser, or one of its groups."""

    def numbers(text: str) -> tuple[float, ...]:
        return tuple(float(value) for value in text.split(","))

    options.add_argument(
        "--mask-values",
        type=numbers,
        metavar="V,V",
        help="the class codes in MASK that count as white, such as 2,4",
    )


def between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}, not {text}")
        return int(text)

    return number
