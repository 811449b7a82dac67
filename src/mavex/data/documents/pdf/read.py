"""Reads a PDF from end to end."""

import mmap
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mavex.data.documents.limits import MAX_BYTES, MAX_PAGES, check_size
from mavex.data.documents.pdf.columns import in_reading_order
from mavex.data.documents.pdf.flow import Flow
from mavex.data.documents.pdf.margins import running_text
from mavex.data.documents.pdf.ruled import take_ruled_tables
from mavex.data.documents.pdf.shapes import Page, phrases_of
from mavex.data.documents.pdf.text_layer import UNKNOWN, read_text_layer
from mavex.data.documents.pdf.unruled import adopt_stray_rows
from mavex.data.documents.structure import Outline, UnreadableError

# A page that is mostly picture, with fewer words than this, is a scan with a stamp or a page number on it.
FEW_WORDS = 25
_COMPRESSED = re.compile(rb">>\s*stream\r?\n(?=\x78[\x01\x5e\x9c\xda])")
_NOT_NOTES = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


def read_pdf(path: Path, outline: Outline) -> None:
    with _opened(path) as document:
        outline.omit("attached file", document.count_attachments())
        pages = [_read_page(document, at, outline) for at in range(len(document))]
    tables = [take_ruled_tables(page) for page in pages]
    phrases = [phrases_of(page.words) for page in pages]
    running = running_text([(page.height, found) for page, found in zip(pages, phrases, strict=True)])
    examples = {re.sub(r"\d+", "", text.text): text.text for found in phrases for text in found if text in running}
    outline.omit(f"running headers and footers: {', '.join(map(repr, examples.values()))}", bool(examples))
    columns = [
        list(in_reading_order([*ruled, *(text for text in found if text not in running)], page.horizontal))
        for page, ruled, found in zip(pages, tables, phrases, strict=True)
    ]
    adopt_stray_rows(columns)
    Flow(outline, columns).write([page.turned for page in pages])


@contextmanager
def _opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("is encrypted; save it without a password") from None
        raise
    with closing(document):
        if len(document) > MAX_PAGES:
            raise UnreadableError(f"has {len(document):,} pages, and the limit is {MAX_PAGES:,}; split it")
        _check_whole(path, encrypted=raw.FPDF_GetSecurityHandlerRevision(document.raw) != -1)
        yield document


def _check_whole(path: Path, encrypted: bool) -> None:
    """PDFium shows what it can of a damaged file, and does not say that the rest is missing."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.rfind(b"%%EOF") < content.rfind(b"endobj"):
            raise UnreadableError("is damaged: it ends too soon, as a download that was cut off does")
        for start in [] if encrypted else [found.end() for found in _COMPRESSED.finditer(content)]:
            unpacker, size = zlib.decompressobj(), 0
            for at in range(start, content.find(b"endstream", start), 2**15):
                size += len(unpacker.decompress(content[at : at + 2**15]))  # it raises on damage
                check_size(size, 2 * MAX_BYTES, " in one part when unpacked")
                if unpacker.eof:
                    break


def _read_page(document: pdfium.PdfDocument, at: int, outline: Outline) -> Page:
    with closing(document[at]) as page:
        outline.omit("note or form field", _count_notes(page))
        drawn = read_text_layer(page)
        letters = "".join(word.text for word in drawn.page.words)
        scanned = not letters or (drawn.pictured > 0.5 and len(drawn.page.words) < FEW_WORDS)
        if not drawn.blank and (scanned or letters.count(UNKNOWN) > len(letters) / 5):
            from mavex.data.documents.pdf.ocr import read_scan

            scan = read_scan(page)
            # The text layer is exact, so it stays unless the picture says clearly more.
            if sum(len(word.text.replace(" ", "")) for word in scan.words) > 1.2 * len(letters.replace(UNKNOWN, "")):
                return scan
        outline.omit(f"page {at + 1}, which has no text", not letters)
        outline.omit("picture", drawn.pictures)
        outline.omit(f"letters with no known meaning, shown as {UNKNOWN}", letters.count(UNKNOWN))
        return drawn.page


def _count_notes(page: pdfium.PdfPage) -> int:
    count = 0
    for at in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        note = raw.FPDFPage_GetAnnot(page.raw, at)
        count += raw.FPDFAnnot_GetSubtype(note) not in _NOT_NOTES
        raw.FPDFPage_CloseAnnot(note)
    return count
