"""Word files and Excel workbooks."""

import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from manuals import facts, saved, texts, write_word, write_workbook

from mavex.api.errors import MavexError
from mavex.data.documents.limits import MAX_TEXT_BYTES
from mavex.data.documents.read import read_document

MAIN = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


@pytest.fixture
def book():
    return openpyxl.Workbook()


def stored(book, tmp_path):
    book.save(path := tmp_path / "k.xlsx")
    return path


def test_a_word_file_is_read_as_it_stands_after_its_tracked_changes(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme"
    document.add_heading("Fan F1", 0)
    document.add_heading("Filter")
    paragraph = document.add_paragraph("It traps 10", style="List Number")
    paragraph.add_run("3").font.superscript = True
    for change in (
        "<w:del {}><w:r><w:delText> flies</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t> motes</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(MAIN)))
    paragraph._p.append(parse_xml(f"<m:oMath {MATH}><m:r><m:t>x</m:t></m:r></m:oMath>"))
    table = document.add_table(3, 3)
    for cell, text in zip(
        table._cells, ["Model", "Speed", "Power", "F-1", "low", "5 W", "", "high", "9 W"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(path := tmp_path / "k.docx")
    assert facts(path) == [
        ("k, Fan F1, Filter: It traps 10³ motes", "line=3"),
        ("k, Fan F1, Filter: Model: F-1; Speed: low; Power: 5 W", "line=5"),
        ("k, Fan F1, Filter: Model: F-1; Speed: high; Power: 9 W", "line=6"),
    ]
    assert read_document(path).unread == ("running header or footer", "equation")


def test_raised_text_is_a_superscript_and_hidden_text_stays_hidden(tmp_path):
    document = docx.Document()
    document.styles.add_style("Up", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    paragraph = document.add_paragraph("It traps 10")
    paragraph.add_run("3")._r.get_or_add_rPr().append(parse_xml(f'<w:position {MAIN} w:val="8"/>'))
    paragraph.add_run(" or 10")
    paragraph.add_run("4", "Up")
    paragraph.add_run(" secret").font.hidden = True
    paragraph.add_run(" motes")
    document.save(path := tmp_path / "k.docx")
    assert (texts(path), read_document(path).unread) == (["k: It traps 10³ or 10⁴ motes"], ("hidden text",))


@pytest.mark.parametrize(("count", "places"), [(3, "page=1 page=2 page=3"), (7, "line=1 line=2 line=3")])
def test_a_word_file_is_cited_by_page_if_words_marks_add_up_to_its_page_count(tmp_path, count, places):
    document = docx.Document()
    document.add_paragraph("One")
    second = document.add_paragraph()
    for text in ("Two ", "goes on"):
        second.add_run(text)._r.insert(0, parse_xml(f"<w:lastRenderedPageBreak {MAIN}/>"))
    document.add_paragraph("Three")
    (summary,) = (part for part in document.part.package.iter_parts() if part.partname == "/docProps/app.xml")
    summary._blob = summary.blob.replace(b"<Pages>1<", b"<Pages>%d<" % count)
    document.save(path := tmp_path / "k.docx")
    assert facts(path, rewrite=False) == list(zip(["One", "Two goes on", "Three"], places.split(), strict=True))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.15, "0%", "15%"),
        (7, "000", "007"),
        (25, "General", "25"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (-1234.5, '"$"#,##0.00;[Red]("$"#,##0.00)', "-$1,234.50"),
        (2.675, "0.00\\ [$€-407]", "2.68 €"),
        (1.7, '0.0#" litres"', "1.7 litres"),
        (1500, '0.0,"k"', "1500"),
        (0.5, "# ?/?", "0.5"),
        (datetime(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        ("007", "@", "007"),
    ],
)
def test_a_cell_reads_as_the_sheet_shows_it(book, tmp_path, value, number_format, shown):
    book.active.append([value])
    book.active["A1"].number_format = number_format
    assert texts(stored(book, tmp_path)) == [f"k: {shown}"]


def test_sheets_titles_merged_cells_and_several_tables_are_understood(book, tmp_path):
    sheet = book.create_sheet("Fans & more")
    for row in (
        ["Prices"],
        [],
        ["Model", "Speed", "Power"],
        ["F-1", "low", 5],
        [None, "high", 9],
        [],
        ["Part", "Grams"],
        ["Lid", 4],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    assert facts(stored(book, tmp_path)) == [
        ("k, Fans & more, Prices: Model: F-1; Speed: low; Power: 5", "sheet=Fans %26 more&row=4"),
        ("k, Fans & more, Prices: Model: F-1; Speed: high; Power: 9", "sheet=Fans %26 more&row=5"),
        ("k, Fans & more: Part: Lid; Grams: 4", "sheet=Fans %26 more&row=8"),
    ]


def test_what_the_author_hid_does_not_reach_callers(book, tmp_path):
    for row in (["Model", "Cost", "Price"], ["F-1", 11, 30]):
        book.active.append(row)
    book.active.column_dimensions["B"].hidden = True
    (hidden := book.create_sheet("Margins")).append(["secret"])
    hidden.sheet_state = "hidden"
    assert texts(path := stored(book, tmp_path)) == ["k: Model: F-1; Price: 30"]
    assert read_document(path).unread == ("hidden column Sheet!B", "hidden sheet 'Margins'")


def test_a_formula_that_was_never_computed_is_refused_and_a_far_cell_is_read(book, tmp_path):
    book.active["A1"], book.active["XFD1048576"] = "near", "far"
    assert texts(stored(book, tmp_path)) == ["k: near", "k: far"]
    book.active["B2"] = "=1+1"
    with pytest.raises(MavexError, match=r"k\.xlsx has a formula with no value at Sheet!B2"):
        read_document(stored(book, tmp_path))


@pytest.mark.parametrize(("name", "write"), [("k.docx", write_word), ("k.xlsx", write_workbook)])
def test_a_file_that_is_encrypted_damaged_empty_or_too_large_is_named(tmp_path, name, write):
    def refusal(path):
        with pytest.raises(MavexError) as raised:
            read_document(path)
        return str(raised.value).removeprefix(f"{path} ")

    path = tmp_path / name
    assert refusal(write(path, [])).startswith("has no text")
    whole = write(path, [("Fan", ["It is quiet."], None)]).read_bytes()
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("large.xml", bytes(MAX_TEXT_BYTES))
    assert "of XML, and the limit is 32 MiB" in refusal(path)
    assert refusal(saved(path, whole[:-200])).startswith("is damaged")
    # Office puts an encrypted file into a container of its old format.
    assert refusal(saved(path, bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))).startswith("is encrypted")
