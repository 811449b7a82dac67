import pypdfium2 as pdfium
import pytest
from manuals import BODY, build_pdf, facts, pdf_table, saved, texts, write_pdf
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph

from mavex.api.errors import MavexError
from mavex.data.documents.limits import MAX_PAGES
from mavex.data.documents.read import read_document

TABLE = [["Model", "Power", "Noise"], ["F-1", "35 W", "41 dB"], ["F-2", "60 W", "52 dB"]]
MANUAL = [("Desk fans", ["The warranty lasts 3 years. Keep the fan dry and clean it every 4 weeks."], TABLE)]
READ = [
    "k, Desk fans: The warranty lasts 3 years.",
    "k, Desk fans: Keep the fan dry and clean it every 4 weeks.",
    "k, Desk fans: Model: F-1; Power: 35 W; Noise: 41 dB",
    "k, Desk fans: Model: F-2; Power: 60 W; Noise: 52 dB",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "k.pdf"


def drawn(path, *pages):
    """Each page is a function that draws it."""
    canvas = Canvas(str(path))
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return path


def lines(*texts, top=600):
    return lambda canvas: [canvas.drawString(60, top - 14 * at, text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_page_is_read_however_it_is_turned(path, turn):
    assert texts(write_pdf(path, MANUAL, rotation=turn)) == READ


@pytest.mark.parametrize("turn", [0, 90])
def test_a_scanned_page_is_read_by_ocr_with_its_table(path, tmp_path, turn):
    page = pdfium.PdfDocument(write_pdf(tmp_path / "source.pdf", MANUAL))[0]
    page.render(2, rotation=turn).to_pil().save(tmp_path / "scan.pdf", resolution=144)
    both = pdfium.PdfDocument(drawn(tmp_path / "first.pdf", lines("Typed.")))
    both.import_pages(pdfium.PdfDocument(tmp_path / "scan.pdf"))
    both.save(path)
    typed, *scanned = facts(path, rewrite=False)
    assert typed == ("Typed.", "page=1")
    assert scanned[1:] == [(text.partition(": ")[2], "page=2") for text in READ]


@pytest.mark.parametrize(("rules", "repeat"), [("grid", 0), ("grid", 1), ("none", 0), ("none", 1)])
def test_a_table_keeps_its_column_names_on_every_page(path, rules, repeat):
    rows = [[f"F-{number}", f"{number} W", "41 dB"] for number in range(100)]
    read = facts(build_pdf(path, [pdf_table([TABLE[0], *rows], rules, repeatRows=repeat)], running="Acme fans"))
    assert [text for text, _ in read] == [f"k: Model: {a}; Power: {b}; Noise: {c}" for a, b, c in rows]
    assert (read[0][1], read[-1][1]) == ("page=1", "page=3")
    assert read_document(path).unread == ("running headers and footers: 'Acme fans', 'Page 3'",)


@pytest.mark.parametrize("rules", ["grid", "rows", "none"])
def test_a_wrapped_cell_stays_in_its_row(path, rules):
    rows = [["Fault", "Code", "Remedy"], ["No power", "E1", "Check the fuse\nin the plug"], ["Noise", "E2", "Oil it"]]
    table = pdf_table(rows, rules)
    table.setStyle([("VALIGN", (0, 0), (-1, -1), "TOP")])
    assert texts(build_pdf(path, [table])) == [
        "k: Fault: No power; Code: E1; Remedy: Check the fuse in the plug",
        "k: Fault: Noise; Code: E2; Remedy: Oil it",
    ]


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize("cut", [1, 2])
def test_a_header_or_a_row_that_a_page_break_leaves_alone_stays_with_its_table(path, rules, cut):
    rest = pdf_table(TABLE[cut:], rules)
    rest.setStyle([("FONT", (0, 0), (-1, -1), "DejaVuSans", 9)])
    read = texts(build_pdf(path, [pdf_table(TABLE[:cut], rules), PageBreak(), rest]))
    assert read[-2:] == [text.replace(", Desk fans", "") for text in READ[2:]]


def test_a_new_table_on_the_next_page_keeps_its_plain_header(path):
    other = pdf_table([["Part", "Price", "Stock"], ["Lid", "$4", "12"]])
    other.setStyle([("FONT", (0, 0), (-1, -1), "DejaVuSans", 9)])
    assert texts(build_pdf(path, [pdf_table(TABLE), PageBreak(), other]))[2:] == ["k: Part: Lid; Price: $4; Stock: 12"]


def test_a_centred_name_stays_with_the_values_that_lie_beside_it(path):
    table = pdf_table(TABLE, "none", colWidths=160)
    table.setStyle([("ALIGN", (0, 0), (-1, 0), "CENTER")])
    assert texts(build_pdf(path, [table])) == [text.replace(", Desk fans", "") for text in READ[2:]]


def test_names_beside_long_values_are_rows_and_not_two_columns_of_prose(path):
    rows = [
        ["Highest room temperature", "40 °C in the shade, or less"],
        ["Longest time of use", "8 hours on any one day"],
    ] * 2
    assert (
        len(
            [
                text
                for text in texts(build_pdf(path, [pdf_table(rows, "none")]))
                if "of use" in text and "8 hours" in text
            ]
        )
        == 2
    )


def test_a_value_that_differs_on_each_page_is_no_running_header(path):
    pages = [lines(f"Weight: {weight} kg", top=800) for weight in (5, 9, 2)]
    assert texts(drawn(path, *pages), rewrite=False) == ["Weight: 5 kg", "Weight: 9 kg", "Weight: 2 kg"]


def test_scripts_and_broken_words_keep_their_meaning(path):
    scripts = Paragraph("It traps 10<super>3</super> or 10<super>-6</super> bits of CO<sub>2</sub> gas.", BODY)
    assert texts(build_pdf(path, [scripts])) == ["k: It traps 10³ or 10⁻⁶ bits of CO2 gas."]
    broken = lines(
        "Descaling is high in efficiency. Descal-", "ing needs the special powder of a high-", "efficiency kind."
    )
    assert texts(drawn(path, broken))[1] == "k: Descaling needs the special powder of a high-efficiency kind."


def test_a_sentence_that_turns_the_page_is_whole_where_it_ends(path):
    parts = [Paragraph("It is steel. The jug of the kettle holds", BODY), PageBreak(), Paragraph("1.7 litres.", BODY)]
    assert facts(build_pdf(path, parts))[-1] == ("k: The jug of the kettle holds 1.7 litres.", "page=2")


def test_a_watermark_does_not_break_into_the_text_and_what_is_not_read_is_named(path):
    def stamped(canvas):
        lines("The jug holds 1.7 litres of water.")(canvas)
        canvas.textAnnotation("Check this", Rect=(0, 0, 9, 9))
        canvas.translate(120, 595)
        canvas.rotate(45)
        canvas.drawString(0, 0, "DRAFT")

    assert texts(drawn(path, stamped, lambda _: None)) == ["k: The jug holds 1.7 litres of water.", "k: DRAFT"]
    assert read_document(path).unread == ("note or form field", "page 2, which has no text")


def test_a_file_that_opens_without_a_password_is_read_and_another_is_refused(path):
    assert texts(write_pdf(path, MANUAL, encrypt=StandardEncryption("", "owner"))) == READ
    with pytest.raises(MavexError, match=r"k\.pdf is encrypted"):
        read_document(write_pdf(path, MANUAL, encrypt="secret"))


def flipped(content):
    at = content.rindex(b"endstream") - 40
    return content[:at] + bytes(10) + content[at + 10 :]


@pytest.mark.parametrize("damage", [lambda whole: whole[: len(whole) * 9 // 10], lambda _: b"<html>Not found", flipped])
def test_a_damaged_file_is_refused_and_not_read_in_part(path, damage):
    pdfium.PdfDocument(write_pdf(path, MANUAL)).save(whole := path.with_stem("whole"))
    with pytest.raises(MavexError, match=r"k\.pdf is damaged"):
        read_document(saved(path, damage(whole.read_bytes())))


@pytest.mark.parametrize(("pages", "message"), [(1, "has no text"), (MAX_PAGES + 1, "has 3,001 pages")])
def test_a_blank_file_and_one_of_too_many_pages_are_refused(path, pages, message):
    with pytest.raises(MavexError, match=rf"k\.pdf {message}"):
        read_document(drawn(path, *[lambda _: None] * pages))


def test_a_line_that_tops_several_pages_of_the_body_is_kept_where_it_stands_alone(tmp_path):
    tasks = ("Wipe the lid.", "Rinse the jug.", "Dry the base.")
    pages = [[Paragraph(f"Unplug it first.<br/>{task}", BODY), PageBreak()] for task in tasks]
    path = build_pdf(
        tmp_path / "care.pdf", [*(part for page in pages for part in page), Paragraph("Unplug it first.", BODY)]
    )
    assert ("Unplug it first.", "page=4") in facts(path, rewrite=False)
