"""markdown-it, taught what MkDocs, Docusaurus, VitePress and GitBook add, and stopped from dropping text."""

import re
from html import escape

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from mavex.data.documents.html import LABEL
from mavex.data.documents.limits import MAX_DEPTH

# A tag of HTML or JSX, whose attributes may hold braces three deep.
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
TAG = re.compile(rf"""<(?P<closing>/?)(?P<name>[A-Za-z][\w.-]*+)(?=[\s/>])(?:[^<>"{{]|"[^"]*+"|{_BRACES})*+>""")
_WRAPPER = re.compile(r"div|center|figure|figcaption|section|article|aside|details|summary|[A-Z][a-z]\w*")
_INDENTED = re.compile(r"""(?:!!!|\?\?\?\+?) *([\w-]*) *(.*)|===[+!]* +(".*")""")
_FENCED = re.compile(r":{3,} *\{?([\w-]*)\}?\[?(.*?)\]?|\{% *(end)?(hint|tabs?)\b(?:.*title=(\".*\"))?.*%\}")
_SETTING = r"""[\w-]+=(?:"[^"]*"|'[^']*'|[^\s{}"']+)"""
_ATTRIBUTES = re.compile(rf"\{{:?(?:\s*(?:[.#][A-Za-z][\w-]*+|{_SETTING}))++\s*\}}")
_SCRIPT = re.compile(r"(?<=[A-Za-z])~([A-Za-z]\w{0,7}|\d)~|(?<=\w)\^([-+]?\w{1,8})\^")
_PRODUCT = re.compile(r"(?<=\d)\*\*?(?=\d)|(?<=\d)\*(?=[A-Za-z])|(?<=[A-Za-z])\*(?=\d)|(?<=[^\W_][\"'])\*(?=\d)")


def _indented_box(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`!!! note "Title"`, `??? tip` or `=== "Tab"`, with its content indented below it."""
    if not (found := _INDENTED.fullmatch(getLine(state, start).strip())) or silent:
        return bool(found)
    last, indent = start + 1, state.sCount[start]
    while last < end and (state.isEmpty(last) or state.sCount[last] > indent):
        last += 1
    label = (found[2] or found[3] or found[1].title()).strip('"')
    state.push("box_open", "div", 1).attrSet(LABEL, _plain(state.md, label))
    state.tokens[-1].map = [start, last]
    outer, state.lineMax = (state.lineMax, state.blkIndent), last
    state.blkIndent = min((state.sCount[at] for at in range(start + 1, last) if not state.isEmpty(at)), default=indent)
    state.md.block.tokenize(state, start + 1, last)
    (state.lineMax, state.blkIndent), state.line = outer, last
    state.push("box_close", "div", -1)
    return True


def _wrapper_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that only opens or closes a box: `:::tip`, `<div>` or `<TabItem>`. What follows it is Markdown again."""
    line, begin = getLine(state, start).strip(), state.bMarks[start] + state.tShift[start]
    if fenced := _FENCED.fullmatch(line):
        label = _plain(state.md, (fenced[2] or fenced[5] or (fenced[1] or "").title()).strip('" '))
        closes = fenced[3] or not (fenced[1] or fenced[2] or fenced[4])
        content = "</div>" if closes else f'<div {LABEL}="{escape(label)}">'
    elif (tag := TAG.match(state.src, begin, state.eMarks[end - 1])) and _WRAPPER.fullmatch(tag["name"]):
        content = state.src[begin : state.eMarks[start + tag[0].count("\n")]]
        if not content.rstrip().endswith(">") or (tag["name"] != "summary" and TAG.sub("", content).strip()):
            return False
    else:
        return False
    if not silent:
        token, state.line = state.push("html_block", "", 0), start + content.count("\n") + 1
        token.content, token.map = content, [start, state.line]
    return True


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The library's table, with the cells that it drops from a row longer than the header."""
    first = len(state.tokens)
    if not (found := rules_block.table(state, start, end, silent)) or silent:
        return found
    tokens, cells, line = [], 0, start
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            cells, line = 0, token.map[0]
        cells += token.type == "inline"
        if token.type == "tr_close":
            for surplus in escapedSplit(getLine(state, line).strip().removeprefix("|"))[cells:]:
                inline = Token("inline", "", 0, content=surplus, children=[])
                tokens += [Token("td_open", "td", 1), inline, Token("td_close", "td", -1)] if surplus.strip() else []
        tokens.append(token)
    state.tokens[first:] = tokens
    return True


def _link_target(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[^1]: 5V` is a footnote, which the library would take for a link's target."""
    return not getLine(state, start).startswith("[^") and rules_block.reference(state, start, end, silent)


def _inline_marks(state: StateInline, silent: bool) -> bool:
    """`20*30*40` is no emphasis, `V~CC~` and `10^3^` are scripts, and `{ width=400 }` is no text."""
    source, at = state.src, state.pos
    if found := _PRODUCT.match(source, at, state.posMax):
        state.pending += "" if silent else found[0]
    elif found := _SCRIPT.match(source, at, state.posMax):
        if not silent:
            state.push("html_inline", "", 0).content = (
                f"<sub>{found[1]}</sub>" if found[1] else f"<sup>{found[2]}</sup>"
            )
    elif not (found := _ATTRIBUTES.match(source, at, state.posMax)) or not (
        source[at - 1 : at] in (")", "]", ":", "`", "*") or re.match(r"\{\s*[.#:]", found[0])
    ):
        return False
    state.pos = found.end()
    return True


def _plain(parser: MarkdownIt, label: str) -> str:
    parts = parser.parseInline(label)[0].children or []
    return "".join(part.content for part in parts if part.type in ("text", "code_inline"))


# Sites indent whole sections inside notes and tabs, so an indented line is no code.
PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2}).enable(["table", "strikethrough"]).disable("code")
PARSER.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
PARSER.block.ruler.at("reference", _link_target)
for _rule in (_indented_box, _wrapper_line):
    PARSER.block.ruler.before("fence", _rule.__name__, _rule, {"alt": ["paragraph", "reference", "blockquote", "list"]})
PARSER.inline.ruler.before("strikethrough", "marks", _inline_marks)
