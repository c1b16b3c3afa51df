"""The `picec` command. Heavy modules are imported by the subcommand that needs them."""

import argparse
import logging
from collections.abc import Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from picec.cli.options import (
    Parser,
    add_mask_values,
    add_model_options,
    add_output_options,
    between,
)
from picec.errors import InputError
from picec.io.atomic import check_output


def _add_port(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--port",
        type=between(0, 65535),
        default=default,
        metavar="N",
        help=f"on 127.0.0.1 (default: {default}; 0 takes a free one)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _inpaint(arguments: argparse.Namespace) -> None:
    from picec.cli.pairing import MAPS, plan

    if bool(arguments.mask) == arguments.mask_from_alpha:
        raise InputError("give either a MASK or --mask-from-alpha")
    if arguments.mask_values and not arguments.mask:
        raise InputError("--mask-values chooses among the values of a MASK, and there is none")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # a damaged file gets one line, ours
    sources = {kind: path for kind in ("mask", *MAPS) if (path := getattr(arguments, kind))}
    jobs = plan(
        arguments.image, sources, arguments.output, arguments.overwrite, arguments.save_maps
    )

    from picec.cli.inpaint import Repair
    from picec.inference.inpainter import Inpainter

    inpainter = Inpainter.load(
        arguments.weights, arguments.device, fast=not arguments.plain, texture=not arguments.smooth
    )
    repair = Repair(
        inpainter,
        arguments.invert_mask,
        arguments.dilate,
        arguments.overwrite,
        arguments.mask_values,
        arguments.seed,
    )
    if repair(jobs):
        raise SystemExit(1)


def _add_inpaint(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE", help="a photo or a folder of photos")
    add(
        "mask",
        type=Path,
        nargs="?",
        metavar="MASK",
        help="white where missing: a file, or a folder paired by name",
    )
    add_output_options(parser)
    add_model_options(parser)
    add("--invert-mask", action="store_true", help="black marks what is missing")
    add_mask_values(parser)
    add("--mask-from-alpha", action="store_true", help="the photo's transparency is the mask")
    add("--dilate", type=between(0, 1000), default=0, metavar="PX", help="widen the hole")
    add("--edges", type=Path, metavar="FILE", help="lines for the fill to follow; or a folder")
    add("--colors", type=Path, metavar="FILE", help="colours for the fill to follow; or a folder")
    add("--save-maps", action="store_true", help="also write OUT.edges.png and OUT.colors.png")
    add(
        "--seed",
        type=between(0, 2**31 - 1),
        default=0,
        metavar="N",
        help="another fill of the same holes",
    )
    add("--smooth", action="store_true", help="borrow no texture from the rest of the photo")
    add("--plain", action="store_true", help="float32 in place of the fast path")


def _export(arguments: argparse.Namespace) -> None:
    if arguments.output.suffix.lower() not in (".safetensors", ".onnx"):
        raise InputError(f"{arguments.output}: the output must end in .safetensors or .onnx")
    sources = [arguments.run, arguments.run / "weights.safetensors"] if arguments.run else []
    check_output(arguments.output, *sources, overwrite=arguments.overwrite)

    from picec.export import export

    export(arguments.run, arguments.output)


def _paint(arguments: argparse.Namespace) -> None:
    from picec.io.reading import read_picture

    if arguments.image:
        read_picture(arguments.image)  # so that a bad file is refused here, and at once

    from picec.inference.inpainter import Inpainter
    from picec.web.painter import painter
    from picec.web.server import serve

    inpainter = Inpainter.load(arguments.weights, arguments.device)
    serve(painter(inpainter, arguments.image), arguments.port, not arguments.no_browser)


def _study(arguments: argparse.Namespace) -> None:
    if arguments.tally:
        from picec.evaluation.study.tally import write_tally

        print(write_tally(arguments.evaluation))
        return
    from picec.web.server import serve
    from picec.web.study import study

    serve(study(arguments.evaluation, arguments.trials), arguments.port, not arguments.no_browser)


def _demo(arguments: argparse.Namespace) -> None:
    # Each package registers its own demo, since picec must not import lrtc.
    for demo in entry_points(group="picec.demos"):
        demo.load()(arguments.output)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(prog="picec", description="Fill in what is missing from photos.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, work: Any, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(command=work)
        return subparser

    _add_inpaint(command("inpaint", _inpaint, "repair a photo, or a folder of photos"))

    paint = command("paint", _paint, "brush over things in the browser, and see them go")
    paint.add_argument("image", type=Path, nargs="?", metavar="IMAGE", help="a photo to open")
    add_model_options(paint)
    _add_port(paint, 8765)

    export = command("export", _export, "write a model as .safetensors or .onnx")
    export.add_argument(
        "run",
        type=Path,
        nargs="?",
        metavar="RUN",
        help="a training run, a checkpoint or a weight file (default: shipped)",
    )
    add_output_options(export)

    study = command("study", _study, "run a user study on an evaluation's results, or tally it")
    study.add_argument(
        "evaluation", type=Path, metavar="EVALUATION", help="a folder of picec-evaluate"
    )
    study.add_argument(
        "--trials",
        type=between(1, 10_000),
        default=60,
        metavar="N",
        help="in each test, for one person; at most half the photos (default: 60)",
    )
    study.add_argument("--tally", action="store_true", help="write the tables of the saved answers")
    _add_port(study, 8766)

    demo = command("demo", _demo, "repair a sample photo and a sample video")
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("outputs"),
        help="folder for the pictures (default: outputs)",
    )
    parser.run(argv)
