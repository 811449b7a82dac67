"""Word files, through mammoth's HTML."""

import io
import re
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
_IGNORED = re.compile(r"An unrecognised element was ignored: .*?(\w+)$|A w:(sym) element")
_ELEMENTS = {"oMath": "equation", "oMathPara": "equation", "sym": "symbol", "altChunk": "embedded file"}
_SUPERSCRIPT = b'<w:vertAlign w:val="superscript"/>'
_RAISED = re.compile(rb'<w:position w:val="(?:[4-9]|[1-9]\d+)"\s*/>')
_STYLE = re.compile(rb'<w:style [^>]*w:styleId="([^"]+)".*?</w:style>', re.DOTALL)
_HIDDEN_RUN = re.compile(
    rb"<w:r(?: [^>]*)?><w:rPr>(?:(?!</w:rPr>).)*<w:vanish(?: w:val=\"(?:1|true|on)\")? ?/>.*?</w:r>", re.DOTALL
)
# Stands in the text where Word last began a page.
_NEW_PAGE = "\ue000"
_BLOCK = re.compile(r"<tr>.*?</tr>|<(?:p|h\d|li)\b.*?(?=<(?:p|h\d|li|tr)\b|\Z)", re.DOTALL)


def read_word(path: Path, outline: Outline) -> None:
    with open_package(path) as package:
        _name_unread_parts(package, outline)
        summary = package.read("docProps/app.xml") if "docProps/app.xml" in package.namelist() else b""
        result = mammoth.convert_to_html(
            _prepared(package, outline),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
    for message in result.messages:
        if ignored := _IGNORED.match(message.message):
            name = ignored[1] or ignored[2]
            outline.omit(_ELEMENTS.get(name, f"element <{name}>"))
    # mammoth numbers a list anew after each interruption, so its numbers are not the ones that Word shows.
    source = result.value.replace("<ol>", "<ol type>")
    source = re.sub(r'<a href="#(foot|end)note-ref-\d+">.</a>', "", source)
    paged, pages = _numbered(source, by_page=True)
    # A file has no pages until a program lays it out. Word's marks are trusted if they add up to its own count.
    # Footnotes come after all the text, where they would be cited by the last page.
    if pages > 1 and f"<Pages>{pages}</Pages>".encode() in summary and "note-ref-" not in source:
        add_html(outline, paged, "page")
    else:
        add_html(outline, _numbered(source, by_page=False)[0])


def _name_unread_parts(package: ZipFile, outline: Outline) -> None:
    for name in package.namelist():
        for pattern, what in _PARTS.items():
            if re.fullmatch(pattern, name) and ("/" in name[5:] or re.search(rb"<w:t[ >]", package.read(name))):
                outline.omit(what)


def _prepared(package: ZipFile, outline: Outline) -> io.BytesIO:
    """The file without its pictures and hidden text, and with superscripts and page marks as mammoth can see them."""
    styles = _STYLE.finditer(package.read("word/styles.xml") if "word/styles.xml" in package.namelist() else b"")
    raising = [b'<w:rStyle w:val="%s"/>' % style[1] for style in styles if b'"superscript"' in style[0]]
    with ZipFile(copy := io.BytesIO(), "w") as prepared:
        for name in (name for name in package.namelist() if name.endswith((".xml", ".rels"))):
            content = package.read(name)
            if re.fullmatch(r"word/(document|footnotes|endnotes)\d*\.xml", name):
                content, hidden = _HIDDEN_RUN.subn(b"", _RAISED.sub(_SUPERSCRIPT, content))
                outline.omit("hidden text", hidden)
                for style in raising:
                    content = content.replace(style, style + _SUPERSCRIPT)
                content = content.replace(b"<w:lastRenderedPageBreak/>", f"<w:t>{_NEW_PAGE}</w:t>".encode())
            prepared.writestr(name, content)
    return copy


def _numbered(source: str, by_page: bool) -> tuple[str, int]:
    """Each paragraph and table row marked with the page that it starts on, or with its own number; and the last one."""
    count = int(by_page)

    def mark(block: re.Match[str]) -> str:
        nonlocal count
        starts = count + (not by_page or re.sub("<[^>]*>", "", block[0]).startswith(_NEW_PAGE))
        # Each cell of a row that turns the page has a mark.
        count = count + max(cell.count(_NEW_PAGE) for cell in block[0].split("</td>")) if by_page else starts
        return re.sub(r"^<\w+", rf"\g<0> {LINE}={starts} ", block[0].replace(_NEW_PAGE, ""))

    return _BLOCK.sub(mark, source).replace(_NEW_PAGE, ""), count
