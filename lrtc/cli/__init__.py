"""The `lrtc` command's options. Heavy modules are imported only once they are parsed."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from lrtc.settings import METHODS
from picec.cli.options import Parser, add_mask_values, add_model_options, add_output_options


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 176x144, not {text}")
    return int(width), int(height)


def _from(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        return int(text)

    return number


def _axes(text: str) -> tuple[int, ...]:
    if not all(axis.removeprefix("-").isdecimal() for axis in text.split(",")):
        raise argparse.ArgumentTypeError(
            f"expected an axis, such as 0, or two, as in 1,0, not {text}"
        )
    return tuple(map(int, text.split(",")))


def _complete(arguments: argparse.Namespace) -> None:
    from lrtc.cli.complete import run

    run(arguments)


def _add_gaps(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what is missing, beside NaN and the file's no-data value")
    add = group.add_mutually_exclusive_group().add_argument
    add("--missing", type=Path, metavar="MASK", help="white or 1 where missing: 2-D or full size")
    add("--observed", type=Path, metavar="MASK", help="white or 1 where observed")
    add_mask_values(group)
    add = group.add_argument
    add("--missing-value", type=float, metavar="V", help="entries that equal this")
    add("--dilate", type=_from(0), default=0, metavar="PX", help="widen the gaps in each frame")
    add("--track", action="store_true", help="carry MASK from the frames it is drawn on to all")
    add(
        "--mask-frame",
        type=_from(1),
        metavar="N",
        help="with --track, the frame that a single picture is drawn on (default: 1, the first)",
    )
    add(
        "--keep-missing", type=Path, metavar="MASK", help="white or 1 where nothing is to be filled"
    )


def _add_files(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files")
    add = group.add_argument
    add("--array", metavar="NAME", help="which array, variable or sheet in DATA")
    add("--mask-array", metavar="NAME", help="which of the arrays in MASK")
    add("--keep-array", metavar="NAME", help="which of the arrays in the mask of --keep-missing")
    add("--columns", nargs="+", metavar="NAME", help="which columns of a table are measurements")
    add("--decimal", choices=".,", metavar="MARK", help="a table's decimal mark: . or ,")
    add("--size", type=_size, metavar="WxH", help="of a .yuv file's frames")
    add("--pixel-format", default="yuv420p", metavar="F", help="of a .yuv file (default: yuv420p)")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--crf",
        type=int,
        choices=range(52),
        metavar="0-51",
        help="write lossy video of this quality",
    )
    add("--lossless", action="store_true", help="write lossless video, even from a lossy .mp4")


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(
        prog="lrtc", description="Fill in what is missing from videos, cubes, scans and tables."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    complete = commands.add_parser("complete", help="complete a tensor, a table or an image")
    complete.set_defaults(command=_complete)
    add = complete.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help=".npy, .npz, .mat, NIfTI, NetCDF, ENVI, TIFF, CSV, Excel, an image, a video, .yuv "
        "or a folder of bands",
    )
    add_output_options(complete)
    add_model_options(complete, several=True)
    add("--preview", type=Path, metavar="PICTURE", help="also draw some bands, before and after")
    add("--uncertainty", type=Path, metavar="FILE", help="also write each entry's expected error")
    add("--filled", type=Path, metavar="FILE", help="also write the mask of the filled entries")
    _add_gaps(complete)

    add = complete.add_argument_group("what is known about the data").add_argument
    add(
        "--band-axis",
        type=_axes,
        metavar="N",
        help="the axis of bands or frames, from 0 (default: last)",
    )
    add("--period", type=_from(2), metavar="N", help="it repeats every N rows or frames")
    add(
        "--bounds", type=float, nargs=2, metavar=("LOW", "HIGH"), help="limits of the filled values"
    )

    add = complete.add_argument_group("method").add_argument
    add("--method", choices=list(METHODS), help="default: auto, which chooses for the data")
    add("--trust", type=float, help="dap's trust in its inpainters, 0 to 1 (default: estimated)")
    add("--prior", type=Path, metavar="ONNX", help="an inpainter in place of the shipped ones")
    _add_files(complete)
    # argparse would take -inf and -3.4e38 for options.
    complete._negative_number_matcher = re.compile(r"-(\d|\.\d|inf$)")
    parser.run(argv)
