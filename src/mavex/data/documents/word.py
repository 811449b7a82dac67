"""Word files, through mammoth's HTML."""

import re
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import mammoth

from mavex.data.documents.html import LINE, add_html
from mavex.data.documents.limits import open_package
from mavex.data.documents.structure import Outline

# A title outranks all headings.
_STYLES = "p[style-name='Title'] => h0:fresh"
# What mammoth passes over without a message, by the name of its part in the archive.
_PARTS = {
    r"word/(header|footer)\d*\.xml": "running header or footer",
    r"word/comments\.xml": "comments",
    r"word/charts/chart\w*\.xml": "chart",
    r"word/diagrams/data\d*\.xml": "diagram",
    r"word/embeddings/.*": "embedded file",
}
_IGNORED = re.compile(r"An unrecognised element was ignored: .*?([\w]+)$|A w:(sym) element")
_ELEMENTS = {"oMath": "equation", "oMathPara": "equation", "sym": "symbol", "altChunk": "embedded file"}


def read_word(path: Path, outline: Outline) -> None:
    with open_package(path) as package:
        _name_unread_parts(package, outline)
    picture = mammoth.images.img_element(lambda _: {})
    with path.open("rb") as file:
        result = mammoth.convert_to_html(
            file, style_map=_STYLES, convert_image=picture, include_embedded_style_map=False
        )
    for message in result.messages:
        if ignored := _IGNORED.match(message.message):
            name = ignored[1] or ignored[2]
            outline.omit(_ELEMENTS.get(name, f"element <{name}>"))
    lines = count(1)
    # A Word file has no pages until a program lays it out. Each paragraph and table row counts as one line.
    source = re.sub(
        r"<(p|h\d|li)\b|<tr>.*?</tr>",
        lambda found: re.sub(r"^<\w+", rf"\g<0> {LINE}={next(lines)} ", found[0]),
        result.value,
    )
    # mammoth numbers a list anew after each interruption, so its numbers are not the ones that Word shows.
    source = source.replace("<ol>", "<ol type>")
    add_html(outline, re.sub(r'<a href="#(foot|end)note-ref-\d+">.</a>', "", source))


def _name_unread_parts(package: ZipFile, outline: Outline) -> None:
    for name in package.namelist():
        for pattern, what in _PARTS.items():
            if re.fullmatch(pattern, name) and ("/" in name[5:] or re.search(rb"<w:t[ >]", package.read(name))):
                outline.omit(what)
