"""`lrtc complete`: read, check all that will be written, fill, and write."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lrtc.cli.gaps import Masks
from lrtc.cli.outputs import check_targets
from lrtc.io import Options, Stored, check_writable, open_tensor, write_tensor
from lrtc.io.preview import write_preview
from lrtc.io.registry import kind_of
from lrtc.pieces.lazy import Values
from lrtc.pieces.overlay import constant
from lrtc.problem.axes import public_order
from lrtc.settings import METHODS, Auto, Dap, Method
from picec.errors import InputError
from picec.io.writing import image_format
from picec.utils.progress import showing_progress

if TYPE_CHECKING:
    from lrtc.cli.filling import Filled, Filler


def run(arguments: Namespace) -> None:
    method, options, output = _method(arguments), _options(arguments), arguments.output
    scratch = next(folder for folder in (output / "file").absolute().parents if folder.is_dir())
    with showing_progress(True):
        stored = open_tensor(arguments.data, options)
        variables = [_described(variable, arguments) for variable in (stored, *stored.others)]
        masks = Masks(arguments, options, scratch)
        _check(arguments, options, variables, masks)

        fill = _filler(arguments, method, scratch)
        results = [(variable, fill(variable, masks.gaps(variable))) for variable in variables]
        _write(arguments, options, results)


def _filler(arguments: Namespace, method: Method, scratch: Path) -> "Filler":
    from lrtc.cli.filling import Filler
    from lrtc.completion import complete

    settings = {name: getattr(arguments, name) for name in ("weights", "prior", "device")}
    bounds = tuple(arguments.bounds) if arguments.bounds else None
    shown = bool(arguments.uncertainty or arguments.preview)
    return Filler(
        partial(complete, method=method, progress=True, bounds=bounds, **settings),
        arguments.period,
        scratch,
        with_uncertainty=shown and isinstance(method, Auto),
        with_tainted=kind_of(arguments.output) == "video",
    )


def _write(arguments: Namespace, options: Options, results: list[tuple[Stored, "Filled"]]) -> None:
    completed = [
        replace(variable, values=result.values, filled=result.where, missing=result.missing)
        for variable, result in results
    ]
    write_tensor(_together(completed), arguments.output, options)
    for variable, result in results:
        name = f", {variable.name}" * (len(results) > 1)
        print(f"{arguments.output}{name}: {result.summary.summary()}")
    variable, most = max(results, key=lambda pair: pair[1].summary.filled)
    if not most.summary.filled:
        print(_why_nothing(arguments))
    for layer, field in (("uncertainty", "uncertainty"), ("filled", "where")):
        if path := getattr(arguments, layer):
            arrays = [getattr(result, field) for _, result in results]
            write_tensor(_layer(completed, layer, arrays), path, options)
    if path := arguments.preview:
        write_preview(most.values, most.where, path, most.uncertainty, variable.band_axis)


def _method(arguments: Namespace) -> Method:
    name, trust = arguments.method, arguments.trust
    if trust is not None and name not in (None, "dap"):
        raise InputError(f"--trust is a setting of dap, not of {name}")
    method = METHODS[name or "auto"] if trust is None else Dap(trust=trust)
    if arguments.uncertainty and not isinstance(method, Auto):
        raise InputError("only the method auto estimates its errors, which --uncertainty needs")
    return method


def _options(arguments: Namespace) -> Options:
    if kind_of(arguments.output) != "video" and arguments.crf is not None:
        raise InputError(f"--crf is for writing video, and {arguments.output} is not one")
    names = ("array", "size", "pixel_format", "crf", "lossless", "decimal")
    columns = tuple(arguments.columns) if arguments.columns else None
    return Options(columns=columns, **{name: getattr(arguments, name) for name in names})


def _described(variable: Stored, arguments: Namespace) -> Stored:
    """What the user says about the data goes before what the file says."""
    if arguments.band_axis is not None:
        if variable.kind in ("video", "yuv"):
            raise InputError("--band-axis is for arrays, and a video states its own axes")
        order = public_order(variable.values.shape, arguments.band_axis)
        if order != public_order(variable.values.shape, variable.band_axis):
            variable = replace(variable, band_axis=arguments.band_axis, labelled=None)
    return variable


def _together(variables: Sequence[Stored]) -> Stored:
    return replace(variables[0], others=list(variables[1:]))


def _layer(variables: Sequence[Stored], layer: Any, arrays: Sequence[Values]) -> Stored:
    plain: dict[str, Any] = {
        "no_data": None,
        "missing": None,
        "filled": None,
    }
    pairs = zip(variables, arrays, strict=True)
    return _together([replace(each, values=array, layer=layer, **plain) for each, array in pairs])


def _check(arguments: Namespace, options: Options, variables: list[Stored], masks: Masks) -> None:
    """Before the work is done, refuse masks that do not fit and outputs that cannot be written."""
    gaps = [masks.gaps(variable, tracking=False).missing for variable in variables]
    errors = [constant(variable.values, np.float32(0)) for variable in variables]
    planned = {
        "--output": (arguments.output, _together(variables)),
        "--uncertainty": (arguments.uncertainty, _layer(variables, "uncertainty", errors)),
        "--filled": (arguments.filled, _layer(variables, "filled", gaps)),
    }
    outputs = {
        option: check_writable(stored, path, options) + [path] * (kind_of(path) == "folder")
        for option, (path, stored) in planned.items()
        if path
    }
    if arguments.preview:
        image_format(arguments.preview)
        outputs["--preview"] = [arguments.preview]
    models: list[Path] = [*(arguments.weights or ()), *filter(None, [arguments.prior])]
    inputs = [arguments.data, *variables[0].companions, *masks.files, *models]
    check_targets(outputs, inputs, arguments.overwrite)


def _why_nothing(arguments: Namespace) -> str:
    if arguments.missing and not arguments.keep_missing:
        return f"nothing was marked as missing: the mask {arguments.missing} is empty"
    return "nothing was marked as missing; see --missing and --missing-value"
