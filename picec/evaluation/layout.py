"""Where an evaluation keeps its pictures, which a user study is built from."""

from pathlib import Path
from urllib.parse import quote, unquote

ORIGINALS = "originals"
RESULTS = "results"


def result_path(folder: Path, method: str, case: str) -> Path:
    return folder / RESULTS / quote(method, safe=" ()").replace(".", "%2E") / f"{case}.png"


def kept_results(folder: Path) -> dict[tuple[str, str], list[Path]]:
    """By method and condition."""
    groups = sorted(path for path in (folder / RESULTS).glob("*/*") if path.is_dir())
    return {(unquote(path.parent.name), path.name): sorted(path.glob("*.png")) for path in groups}
