"""Markdown and MDX, as documentation sites write them."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path

import yaml
from markdown_it.token import Token

from mavex.data.documents.dialect import PARSER, TAG
from mavex.data.documents.html import LABEL, LINE, add_html, mark_lines
from mavex.data.documents.limits import MAX_DEPTH, TOO_DEEP
from mavex.data.documents.structure import Outline, UnreadableError
from mavex.data.table import read_text

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_INCLUDE = re.compile(r"""^[ \t]*-+8<-+.*$|\{%-? *include\w* [^%\n]*%\}""", re.MULTILINE)
_MDX_CODE = re.compile(
    r"""^(?:import\s.*(?:\n.+)*?['"];?$|export (?:const|default|function|let)\b.*(?:\n.+)*)|\{/\*[\s\S]*?\*/\}""",
    re.MULTILINE,
)
_RAW = re.compile(r"\s*<(!--|pre|script|style|textarea)", re.IGNORECASE)
_LABEL = re.compile(r"""\b(?:label|title|summary)=(?:"([^"]*)"|'([^']*)')""")
# Authors leave these open. Any other tag that is never closed is a word in angle brackets, as in "Hold <Reset>".
_LEFT_OPEN = frozenset(
    "a b br center col dd div dt em font hr i img li p span strong sub sup table tbody td th thead tr u ul wbr".split()
)


def read_markdown(path: Path, outline: Outline) -> None:
    text = _take_front_matter(read_text(path), outline)
    text = _leave_out(_INCLUDE, text, outline, "included file")
    if path.suffix.lower() == ".mdx":
        text = _leave_out(_MDX_CODE, text, outline, "import, export or comment")
    tokens, tags = PARSER.parse(text), _Tags(text, outline)
    if any(token.level >= MAX_DEPTH for token in tokens):  # the parser drops what lies deeper than its own limit
        raise UnreadableError(TOO_DEEP)
    add_html(outline, "".join(_render(tokens, tags)))


def _take_front_matter(text: str, outline: Outline) -> str:
    """Lines between two rules that are not settings are text, and stay."""
    if found := _FRONT_MATTER.match(text):
        with suppress(yaml.YAMLError, tomllib.TOMLDecodeError):
            # The base loader keeps every value as text: a title of "007" or "no".
            settings = yaml.load(found[2], yaml.BaseLoader) if found[1] == "---" else tomllib.loads(found[2])
            if isinstance(settings, dict):
                outline.title = settings.pop("title") if isinstance(settings.get("title"), str) else ""
                outline.omit(f"front matter: {', '.join(settings)}", bool(settings))
                return "\n" * found[0].count("\n") + text[found.end() :]
    return text


def _leave_out(pattern: re.Pattern[str], text: str, outline: Outline, what: str) -> str:
    text, count = pattern.subn(lambda found: "\n" * found[0].count("\n"), text)
    outline.omit(what, count)
    return text


class _Tags:
    """Turns what a page's author wrote in angle brackets into plain HTML."""

    def __init__(self, text: str, outline: Outline) -> None:
        self._closed = {name.lower() for name in re.findall(r"</([\w.-]+)", text)} | _LEFT_OPEN
        self._outline = outline

    def as_html(self, source: str, *, block: bool) -> str:
        return TAG.sub(lambda tag: self._tag(tag, block) + "\n" * tag[0].count("\n"), source)

    def _tag(self, tag: re.Match[str], block: bool) -> str:
        name, whole = tag["name"], tag[0].replace("\n", " ")
        if name.lower() not in self._closed and "=" not in whole and not whole.endswith("/>"):
            return escape(whole)
        if name.islower() or name.isupper() or name.lower() in _LEFT_OPEN | {"details", "summary"}:
            return whole
        if whole.endswith("/>"):
            self._outline.omit(f"component <{name}>")
            return ""
        label = escape(found[1] or found[2] or "") if (found := _LABEL.search(whole)) else ""
        if block:
            return "</div>" if tag["closing"] else f'<div {LABEL}="{label}">'
        return f"{label}: " if label else ""


def _render(tokens: list[Token], tags: _Tags) -> Iterator[str]:
    for token in tokens:
        line = token.map[0] + 1 if token.map else None
        if token.type == "html_block":
            raw = _RAW.match(token.content)
            yield mark_lines(
                token.content if raw else _render_within(tags.as_html(token.content, block=True)), line or 1
            )
            continue
        if token.type == "fence":
            yield f"<pre {LINE}={line}>{escape(token.content)}</pre>"
            continue
        for child in token.children or ():
            if child.type == "html_inline":
                child.content = tags.as_html(child.content, block=False)
        if line and token.nesting == 1:
            token.attrSet(LINE, line)
        token.hidden = False  # so that a tight list's paragraphs have their lines too
        yield PARSER.renderer.render([token], PARSER.options, {})


def _render_within(source: str) -> str:
    """Sites read Markdown between HTML tags as well."""

    def render(text: re.Match[str]) -> str:
        if " markdown" not in source and not re.search(r"\*\*|\]\(|`", text[0]):
            return text[0]
        return str(PARSER.renderInline(text[0]))

    return re.sub(r"(?<=>)[^<>]+(?=<|\Z)", render, source)
