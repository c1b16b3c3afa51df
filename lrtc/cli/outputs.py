"""No file that the command writes may replace an input, or another that it writes."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from picec.errors import InputError
from picec.io.atomic import check_output


def check_targets(
    outputs: Mapping[str, Iterable[Path]], inputs: Iterable[Path], overwrite: bool
) -> None:
    """`outputs` lists the files and folders that each option would make."""
    # By identity, which sees through links, and takes one look at each of many thousand frames.
    sources = {_identity(path): path for path in inputs if path.exists()}
    owners: dict[object, str] = {}
    for option, paths in outputs.items():
        for path in paths:
            identity = _identity(path)
            if owners.setdefault(identity, option) != option:
                raise InputError(f"{path} would be written by both {owners[identity]} and {option}")
            if identity in sources:
                raise InputError(f"{path} is also an input; choose another output")
            if not (path.is_dir() and any(other.parent == path for other in paths)):
                check_output(path, overwrite=overwrite)


def _identity(path: Path) -> object:
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino
