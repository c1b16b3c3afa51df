"""The parts of each package import in one direction, in the order of docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def documented_rows(package):
    table = (ROOT / "docs/architecture.md").read_text().split(f"| `{package}/` | Job |")[1]
    lines = table.split("\n\n")[0].splitlines()[2:]
    cells = (re.findall(r"`(\w+)", line.split("|")[1]) for line in lines)
    return {part: row for row, parts in enumerate(cells) for part in parts}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("package", ["picec", "lrtc"])
def test_no_part_imports_from_a_row_above(package):
    rows, upward = documented_rows(package), set()
    for path in (ROOT / package).rglob("*.py"):
        own = path.relative_to(ROOT / package).parts[0].removesuffix(".py")
        for top, other, *_ in imports(path):
            assert (package, top) != ("picec", "lrtc"), path
            if top == package and rows.get(other, 99) < rows.get(own, 0):
                upward.add(f"{path.relative_to(ROOT)} imports {other}")
    assert not upward
