"""Reads a document of any format, or says why it cannot."""

import importlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.data.documents.limits import MAX_BYTES, MAX_TEXT_BYTES, TOO_DEEP, check_size
from mavex.data.documents.structure import Document, Outline, UnreadableError

# Named rather than imported, so that a folder of Markdown does not wait for the libraries of other formats.
READERS = {
    suffix: reader
    for reader, suffixes in {
        "markdown.read_markdown": ".md .markdown .mdx",
        "text.read_plain_text": ".txt",
        "rst.read_rst": ".rst",
        "html.read_html": ".html .htm",
        "pdf.read.read_pdf": ".pdf",
        "word.read_word": ".docx",
        "spreadsheet.read_workbook": ".xlsx .xlsm",
        "spreadsheet.read_csv": ".csv .tsv",
    }.items()
    for suffix in suffixes.split()
}
# These are surely documents, so they stop a run. A file of any other unknown kind is only named as not read.
UNSAVED = (".doc", ".odt", ".rtf", ".pages")
_WITH_PICTURES = (".pdf", ".docx", ".xlsx", ".xlsm")
_turn = threading.Lock()  # PDFium cannot be used by two threads


def is_document(path: Path) -> bool:
    """A link that leads nowhere is one, since it may stand for a whole folder of manuals, and must fail."""
    if path.suffix.lower() in UNSAVED:
        return not any(other.stem == path.stem and other.suffix.lower() in READERS for other in path.parent.iterdir())
    return path.suffix.lower() in READERS or not path.exists()


def read_document(path: Path) -> Document:
    if not path.exists():
        raise MavexError(f"{path} is a link that leads nowhere; mend or remove it")
    if path.suffix.lower() not in READERS:
        remedy = f"save it as {path.stem}.docx or {path.stem}.pdf"
        raise MavexError(f"{path} is in a format that mavex does not read; {remedy}")
    suffix, outline = path.suffix.lower(), Outline()
    module, _, name = READERS[suffix].rpartition(".")
    reader = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    with _turn, naming_faults(path):
        check_size(size := path.stat().st_size, MAX_BYTES if suffix in _WITH_PICTURES else MAX_TEXT_BYTES)
        if size:
            reader(path, outline)
        if not (document := outline.document()).blocks:
            unread = f" but for what is not read: {'; '.join(document.unread)}" if document.unread else ""
            raise UnreadableError(f"has no text{unread}; fill it or move it out")
    return document


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise MavexError(f"{path} {error}") from None
    except RecursionError:
        raise MavexError(f"{path} {TOO_DEEP}") from None
    except MavexError, MemoryError, ImportError:
        raise
    except Exception as error:  # each library fails on a damaged file in many ways of its own
        cause = f"cannot be read: {error.strerror}" if isinstance(error, OSError) and error.filename else None
        raise MavexError(f"{path} {cause or f'is damaged, or is not what its name says ({error})'}") from error
