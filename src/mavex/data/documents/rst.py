"""reStructuredText, Sphinx's included. No directive in it reads another file or a URL."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en

from mavex.data.documents.html import LABEL, LINE, add_html
from mavex.data.documents.structure import Outline
from mavex.data.table import read_text

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 2**31,
}
_TAGS = {
    "table": "table",
    "thead": "thead",
    "tbody": "tbody",
    "row": "tr",
    "entry": "td",
    "enumerated_list": "ol",
    "list_item": "li",
    "literal_block": "pre",
    "superscript": "sup",
}
_NOTES = ("attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning")
_JOINED = ("field", "definition_list_item", "option_list_item")
_UNREAD = {"comment": "comment", "substitution_definition": "", "colspec": "", "pending": ""}
_OTHER_FILE = re.compile(r"^\s*(\.\. +(literal)?include::|:(file|url): )", re.MULTILINE)


class _Box(Directive):
    """Any directive that docutils does not know, such as Sphinx's `tab` or `seealso`. Its content is read as usual."""

    has_content, optional_arguments, final_argument_whitespace = True, 1, True
    option_spec = defaultdict(lambda: directives.unchanged, {"class": directives.unchanged})  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        box = nodes.container(label=" ".join([*self.arguments, *filter(None, self.options.values())]))
        box.line = self.lineno
        self.state.nested_parse(self.content, self.content_offset, box)
        return [box]


def read_rst(path: Path, outline: Outline) -> None:
    text = read_text(path)
    outline.omit("included file", len(_OTHER_FILE.findall(text)))
    for name in re.findall(r"\.\. +([\w:.-]+?)::", text):
        if name.lower() not in en.directives:
            directives.register_directive(name.lower(), _Box)
    for name in set(re.findall(r":([\w:.-]+):`", text)):
        if name.lower() not in en.roles:
            roles.register_generic_role(name.lower(), nodes.inline)
    add_html(outline, "".join(_render(publish_doctree(text, settings_overrides=_SETTINGS), outline, 0)))


def _render(node: Any, outline: Outline, sections: int) -> Iterator[str]:
    if isinstance(node, nodes.Text):
        yield escape(node.astext())
    elif (kind := node.tagname) in _UNREAD or "system-messages" in node["classes"]:
        outline.omit(what := _UNREAD.get(kind, ""), bool(what))
    elif kind == "image":
        yield f'<img alt="{escape(node.get("alt", ""))}">'
    else:
        # A message holds the source that could not be parsed, which is kept, and words of its own, which are not.
        children = node.children[1:] if kind == "system_message" else node.children
        tag = _tag(node, sections)
        yield f"<{tag} {_attributes(node)}>" if tag else ""
        for child in children:
            yield from _render(child, outline, sections + (kind == "section"))
            yield ": " if child.tagname in ("field_name", "term") else " " * (child.tagname == "option_group")
        yield f"</{tag}>" if tag else ""


def _tag(node: Any, sections: int) -> str:
    kind, parent = node.tagname, node.parent
    if kind == "title" and parent.tagname in ("section", "table"):
        return "caption" if parent.tagname == "table" else f"h{min(sections, 6)}"
    if kind in _TAGS:
        return _TAGS[kind]
    # A field or a term stays in one paragraph with the start of what it names.
    opens_value = kind == "paragraph" and parent[0] is node and parent.parent and parent.parent.tagname in _JOINED
    inline = isinstance(node, nodes.Inline) or kind == "tgroup" or (parent and parent.tagname in _JOINED)
    return "" if inline or opens_value else "div"


def _attributes(node: Any) -> str:
    line = node.line or next((inner.line for inner in node.findall(nodes.paragraph)), None)
    label = node.tagname.title() if node.tagname in _NOTES else node.get("label")
    given = {
        LINE: line,
        LABEL: label,
        "colspan": node.get("morecols", 0) + 1,
        "rowspan": node.get("morerows", 0) + 1,
        "start": node.get("start"),
        "type": node.get("enumtype", "arabic") != "arabic",
    }
    return " ".join(f'{name}="{escape(str(value))}"' for name, value in given.items() if value)
