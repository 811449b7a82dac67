"""Digests of code. Stored work is keyed by the code that computed it, so that no change can leave it stale."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from mavex.core.digests import digest

_PACKAGE = Path(__file__).parents[1]
# These move or report results, and change none.
_PLUMBING = ("mavex.storage", "mavex.api.errors", "mavex.core.progress", "mavex.core.workers")


@cache
def digest_code(*modules: str) -> str:
    """Of the modules, or whole packages, and all of `mavex` that they import. Comments and docstrings do not count."""
    waiting, codes = [file for module in modules for file in _files(module)], {}
    while waiting:
        if (file := waiting.pop()) not in codes:
            codes[file], imported = _read(file)
            waiting += imported
    return digest(sorted(codes.values()))


def _files(module: str) -> list[Path]:
    if not module.startswith("mavex."):
        return [Path(spec.origin)] if (spec := find_spec(module)) and spec.origin else []
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return sorted(path.rglob("*.py")) or [path.with_suffix(".py")]


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    tree, imported = ast.parse(file.read_bytes()), list[Path]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif isinstance(node, ast.ImportFrom):
            imported += _imported(node)
    return ast.unparse(tree), imported


def _imported(node: ast.ImportFrom) -> Iterator[Path]:
    for name in (node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)):
        file = _PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py")
        if name.startswith("mavex.") and not name.startswith(_PLUMBING) and file.is_file():
            yield file
