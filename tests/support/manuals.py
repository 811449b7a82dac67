"""Writes one manual in each format, with the programs' own libraries, and reads a file back as the index gets it.

A manual is a list of sections, each a heading, some paragraphs and a table (a list of rows, or nothing).
"""

import csv
import html
from importlib.resources import files

import docx
import openpyxl
from reportlab import platypus, rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from mavex.method.knowledge.documents import Documents

rl_config.useA85 = False  # as other programs write their streams
for name in ("DejaVuSans", "DejaVuSans-Bold"):
    pdfmetrics.registerFont(TTFont(name, str(files("matplotlib") / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf")))
BODY = ParagraphStyle("body", fontName="DejaVuSans", fontSize=10, leading=12.5, spaceAfter=8)
HEADING = ParagraphStyle("heading", BODY, fontName="DejaVuSans-Bold", fontSize=14, leading=17, spaceBefore=10)
RULES = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "columns": [("LINEAFTER", (0, 0), (-2, -1), 0.5, "black"), ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")],
    "none": [],
}


def facts(path, **options):
    """Each statement's text, and its place in the file."""
    (found,) = Documents(path.parent, **options).read(path, 0)
    return [(fact.text, fact.reference.partition("#")[2]) for fact in found]


def texts(path, **options):
    return [text for text, _ in facts(path, **options)]


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pdf_table(rows, rules="grid", **options):
    fonts = [("FONT", (0, 0), (-1, -1), "DejaVuSans", 9), ("FONT", (0, 0), (-1, 0), "DejaVuSans-Bold", 9)]
    return platypus.Table(rows, style=fonts + RULES[rules], spaceAfter=12, hAlign="LEFT", **options)


def build_pdf(path, parts, columns=1, running=None, **options):
    width = 495 / columns
    frames = [platypus.Frame(50 + at * width, 70, width, 700, rightPadding=12) for at in range(columns)]

    def decorate(canvas, document):
        if running:
            canvas.setFont("DejaVuSans", 8)
            canvas.drawString(56, 805, running)
            canvas.drawRightString(540, 35, f"Page {document.page}")

    template = platypus.PageTemplate(frames=frames, onPage=decorate)
    platypus.BaseDocTemplate(str(path), pagesize=A4, pageTemplates=[template], **options).build(parts)
    return path


def write_pdf(path, sections, columns=1, rules="grid", **options):
    parts = []
    for heading, paragraphs, table in sections:
        parts += [platypus.Paragraph(html.escape(heading), HEADING)]
        parts += [platypus.Paragraph(html.escape(text), BODY) for text in paragraphs]
        parts += [pdf_table(table, rules)] if table else []
    return build_pdf(path, parts, columns, **options)


def write_word(path, sections):
    document = docx.Document()
    for heading, paragraphs, table in sections:
        document.add_heading(heading)
        for text in paragraphs:
            document.add_paragraph(text)
        if table:
            for row, cells in zip(document.add_table(len(table), len(table[0])).rows, table, strict=True):
                for cell, text in zip(row.cells, cells, strict=True):
                    cell.text = text
    document.save(path)
    return path


def _rows(sections):
    for heading, paragraphs, table in sections:
        yield from ([text] for text in (heading, *paragraphs))
        yield from table or ()
        yield []


def write_workbook(path, sections):
    book = openpyxl.Workbook()
    for row in _rows(sections):
        book.active.append(row)
    book.save(path)
    return path


def write_csv(path, sections):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(_rows(sections))
    return path


def _markup(heading, paragraph, table):
    def write(path, sections):
        parts = [
            part
            for title, paragraphs, rows in sections
            for part in (heading(title), *map(paragraph, paragraphs), table(rows) if rows else "")
        ]
        return saved(path, "\n\n".join(parts))

    return write


def _html_table(rows):
    lines = ["".join(f"<{'td' if at else 'th'}>{html.escape(text)}" for text in row) for at, row in enumerate(rows)]
    return "<table>\n" + "".join(f"<tr>{line}\n" for line in lines) + "</table>"


def _pipe_table(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def _list_table(rows):
    return ".. list-table::\n   :header-rows: 1\n\n" + "".join("   * - " + "\n     - ".join(row) + "\n" for row in rows)


WRITERS = {
    "pdf": write_pdf,
    "docx": write_word,
    "xlsx": write_workbook,
    "csv": write_csv,
    "html": _markup(lambda t: f"<h1>{html.escape(t)}</h1>", lambda t: f"<p>{html.escape(t)}", _html_table),
    "md": _markup("# {}".format, str, _pipe_table),
    "mdx": _markup("# {}".format, ":::tip\n{}\n:::".format, _html_table),
    "rst": _markup(lambda text: f"{text}\n{'=' * max(len(text), 4)}", str, _list_table),
    "txt": _markup(lambda text: f"{text}\n=====", str, lambda rows: "\n".join(map("\t".join, rows))),
}
