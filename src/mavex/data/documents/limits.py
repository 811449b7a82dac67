"""The limits on a document. A file past one is refused whole."""

import zipfile
from pathlib import Path

from mavex.data.documents.structure import UnreadableError

MAX_BYTES = 200 * 2**20
# Of a file that is all text, and of the XML inside a Word or Excel file.
MAX_TEXT_BYTES = 32 * 2**20
MAX_PAGES = 3000
MAX_DEPTH = 200
# Of one table, with a merged cell counted in every place that it covers.
MAX_CELLS = 2_000_000
TOO_DEEP = f"nests its parts more than {MAX_DEPTH} deep"
TOO_MANY_CELLS = f"has a table of more than {MAX_CELLS:,} cells; split it"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_size(size: int, limit: int, of: str = "") -> None:
    if size > limit:
        raise UnreadableError(f"has {size / 2**20:,.1f} MiB{of}, and the limit is {limit // 2**20} MiB; split it")


def open_package(path: Path) -> zipfile.ZipFile:
    """A Word or Excel file, which is a ZIP archive. Its sizes are checked before anything is unpacked."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UnreadableError("is encrypted, or in Office's old format; save it anew without a password")
    package = zipfile.ZipFile(path)
    parts = [part for part in package.infolist() if "/media/" not in part.filename]
    check_size(sum(part.file_size for part in parts if not part.filename.endswith(".bin")), MAX_TEXT_BYTES, " of XML")
    check_size(sum(part.file_size for part in package.infolist()), 2 * MAX_BYTES, " when unpacked")
    return package
