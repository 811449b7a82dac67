"""Photos for the demo, for int8's ranges, and for a server's first question."""

from importlib.util import find_spec
from pathlib import Path

from mavex.api.errors import MavexError


def starter_photo(name: str) -> Path:
    """scikit-image ships these photos, and records their sources."""
    package = find_spec("skimage")
    if not (package and package.origin):
        raise MavexError("scikit-image is not installed; install mavex again")
    return Path(package.origin).parent / "data" / name
