"""The `lrtc` command."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lrtc.settings import METHODS, Dap, Method
from picec.cli.main import Parser, add_model_options, add_output_options
from picec.errors import InputError, about
from picec.io.atomic import check_output

if TYPE_CHECKING:
    import numpy as np

    from lrtc.io import Options, Stored


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 176x144, not {text}")
    return int(width), int(height)


def _method(name: str | None, trust: float | None) -> Method:
    if trust is None:
        return METHODS[name or "auto"]
    if name not in (None, "dap"):
        raise InputError(f"--trust is a setting of dap, not of {name}")
    return Dap(trust=trust)


def _missing(arguments: argparse.Namespace, stored: "Stored", options: "Options") -> "np.ndarray":
    from lrtc import io as files
    from lrtc.problem import missing as marks

    mask = None
    if mask_file := arguments.missing or arguments.observed:
        mask = files.read_tensor_mask(mask_file, replace(options, array=arguments.mask_array))
        mask = mask != bool(arguments.observed)
    with about(mask_file):
        missing = marks.missing_entries(stored.values, mask)
    for value in (stored.no_data, arguments.missing_value):
        if value is not None:
            missing |= marks.entries_equal_to(stored.values, value)
    return stored.widen(missing) if stored.widen else missing


def _complete(arguments: argparse.Namespace) -> None:
    from lrtc import io as files

    method = _method(arguments.method, arguments.trust)
    options = files.Options(arguments.array, arguments.size, arguments.pixel_format, arguments.crf)
    stored = files.read_tensor(arguments.data, options)
    missing = _missing(arguments, stored, options)
    inputs = [path for path in (arguments.data, arguments.missing, arguments.observed) if path]
    files.check_writable(stored, arguments.output, options, *inputs, overwrite=arguments.overwrite)
    if arguments.preview:
        from picec.io.writing import image_format

        image_format(arguments.preview)
        check_output(arguments.preview, *inputs, *stored.companions, overwrite=arguments.overwrite)
        if arguments.preview.resolve() == arguments.output.resolve():
            raise InputError(f"{arguments.preview} is given for both the result and the preview")

    from lrtc.completion import complete

    result = complete(
        stored.values,
        missing,
        method,
        weights=arguments.weights,
        prior=arguments.prior,
        device=arguments.device,
        progress=True,
    )
    files.write_tensor(replace(stored, values=result.data), arguments.output, options)
    print(f"{arguments.output}: {result.summary()}")
    if not result.filled:
        print("nothing was marked as missing; see --missing and --missing-value")
    if arguments.preview:
        from lrtc.io.preview import write_preview

        write_preview(result.data, missing, arguments.preview)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(
        prog="lrtc", description="Fill in what is missing from videos, cubes and scans."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    complete = commands.add_parser("complete", help="complete a tensor or an image")
    complete.set_defaults(command=_complete)
    add = complete.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help=".npy, .npz, .mat, NIfTI, ENVI, TIFF, an image, a video, .yuv or a folder of bands",
    )
    add_output_options(complete)
    add_model_options(complete, several=True)
    add("--preview", type=Path, metavar="PICTURE", help="also draw some bands, before and after")

    group = complete.add_argument_group("what is missing, beside NaN and the file's no-data value")
    add = group.add_mutually_exclusive_group().add_argument
    add("--missing", type=Path, metavar="MASK", help="white or 1 where missing: 2-D or full size")
    add("--observed", type=Path, metavar="MASK", help="white or 1 where observed")
    group.add_argument("--missing-value", type=float, metavar="V", help="entries that equal this")

    add = complete.add_argument_group("method").add_argument
    add("--method", choices=list(METHODS), help="default: auto, which chooses for the data")
    add("--trust", type=float, help="dap's trust in its inpainters, 0 to 1 (default: estimated)")
    add("--prior", type=Path, metavar="ONNX", help="an inpainter in place of the shipped ones")

    add = complete.add_argument_group("files").add_argument
    add("--array", metavar="NAME", help="which of the arrays in DATA")
    add("--mask-array", metavar="NAME", help="which of the arrays in MASK")
    add("--size", type=_size, metavar="WxH", help="of a .yuv file's frames")
    add("--pixel-format", default="yuv420p", metavar="F", help="of a .yuv file (default: yuv420p)")
    add(
        "--crf",
        type=int,
        choices=range(52),
        metavar="0-51",
        help="write lossy video of this quality",
    )
    parser.run(argv)
