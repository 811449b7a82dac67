"""Text formats as people write them. PDFs and Office files have test files of their own."""

import pytest
from manuals import facts, saved, texts

from mavex.api.errors import MavexError
from mavex.data.documents import limits
from mavex.data.documents.read import read_document
from mavex.method.knowledge.documents import MAX_WORDS, Documents
from mavex.method.knowledge.sentences import split_sentences
from mavex.training.check import check_folder

MANUAL = """---
# kept by the site
title: Brewmaster 007
lang: en
---

It **boils** [water](https://example.org) fast.
It is safe &amp; quiet.

## Care

- Descale with `vinegar`
<!-- not for readers -->

| Part | Max. Load |
|---|---|
| Lid | 2 kg |

3. Rinse it.
"""


@pytest.mark.parametrize(
    "sentences",
    [
        ["It holds approx. 1.7 litres.", "Use e.g. Citro No. 5 powder."],
        ["See Fig. 3 for the max. Load, incl. VAT.", "It runs on 5 V.", "Higher voltages harm it."],
        ["1. Open the lid.", "Is it hot?", "Wait ca. 5 min. Otherwise it burns."],
        ["Made by Acme Inc. and J. Smith in the U.S.", "The recomm. 40 cm gap is vital."],
    ],
)
def test_a_sentence_does_not_end_at_an_abbreviation(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("content", [MANUAL, "\ufeff" + MANUAL.replace("\n", "\r\n")])
def test_a_statement_says_where_it_stands_and_is_cited_by_line(tmp_path, content):
    path = saved(tmp_path / "page-17.MD", content)
    assert facts(path) == [
        ("Brewmaster 007: It boils water fast.", "line=7"),
        ("Brewmaster 007: It is safe & quiet.", "line=7"),
        ("Brewmaster 007, Care: Descale with vinegar", "line=12"),
        ("Brewmaster 007, Care: Part: Lid; Max. Load: 2 kg", "line=17"),
        ("Brewmaster 007, Care: 3. Rinse it.", "line=19"),
    ]
    assert read_document(path).unread == ("front matter: lang", "comment")


def test_the_names_of_the_file_and_its_folders_stay_above_its_headings(tmp_path):
    path = saved(tmp_path / "documents" / "Kitchen" / "Toaster_T4.md", "# Safety\n\nKeep it dry.\n\n# Notes")
    (found,) = Documents(tmp_path).read(path, 0)
    assert [fact.text for fact in found] == ["Kitchen, Toaster T4, Safety: Keep it dry.", "Kitchen, Toaster T4: Notes"]
    assert found[0].reference == "documents/Kitchen/Toaster_T4.md#line=3"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "k.md",
            "10<sup>3</sup>, 10^-6^ and 2<sup>n</sup> of H<sub>2</sub>O at V~CC~",
            ["10³, 10⁻⁶ and 2^n of H2O at VCC"],
        ),
        (
            "k.md",
            "Hold <Reset> or <Select>, *not* 20*30*40 or 3~5V,7~9V",
            ["Hold <Reset> or <Select>, not 20*30*40 or 3~5V,7~9V"],
        ),
        ("k.md", "It takes ~~5 V~~ 3 V[^1]\n\n[^1]: 3.3V", ["It takes 3 V[^1]", "[^1]: 3.3V"]),
        (
            "k.md",
            "# Fan F1\nFan F10 is newer.\n\nThe fan F1 is old.",
            ["Fan F1: Fan F10 is newer.", "The fan F1 is old."],
        ),
        ("k.md", "---\n\nNot settings\n\n---\n\nMore", ["Not settings", "More"]),
        ("k.md", '+++\ntitle = "Fan"\n+++\nQuiet', ["Fan: Quiet"]),
        ("k.md", "| A | B |\n|-|-|\n| 1 | 2 | 3 |", ["A: 1; B: 2; 3"]),
        ("k.md", "| | |\n|-|-|\n| Material | Steel |\n| Weight | 5 kg |", ["Material; Steel", "Weight; 5 kg"]),
        ("k.md", "[![](a.png){ width=4 }](b) Buy{ .button } {1, 2} {a=1}", ["Buy {1, 2} {a=1}"]),
        ("k.md", "```c\n#define PIN <4>\n```", ["#define PIN <4>"]),
        (
            "k.md",
            '!!! warning "Very *hot*"\n    - One\n    - Two\n\n\n    === "EU"\n        230 V\n\n'
            '    === "US"\n        120 V\n\nEnd',
            ["Very hot: One", "Very hot: Two", "Very hot, EU: 230 V", "Very hot, US: 120 V", "End"],
        ),
        ("k.md", ":::tip[Saving]\nUnplug it\n:::\nEnd", ["Saving: Unplug it", "End"]),
        ("k.md", '{% tab title="EU" %}\n230 V\n{% endtab %}\nEnd', ["EU: 230 V", "End"]),
        ("k.md", "<details>\n<summary>Fuse</summary>\nIt is **2 A**\n</details>\n\nEnd", ["Fuse: It is 2 A", "End"]),
        ("k.md", "<div markdown>\n| A | B |\n|-|-|\n| 1 | 2 |\n</div>", ["A: 1; B: 2"]),
        (
            "k.mdx",
            "import Tabs from '@theme/Tabs';\n\n<Tabs\n  onPick={() => 1}>\n  <TabItem label=\"EU\">\n"
            '    <Hi color="red">230</Hi> V'
            '\n  </TabItem>\n  <TabItem label="US">120 V</TabItem>\n</Tabs>\n\n{/* later */}\nEnd',
            ["EU: 230 V", "US: 120 V", "End"],
        ),
        (
            "k.txt",
            "Size: 20*30*40 cm\nKey: <Reset>\n\n~~~~~\n\nIt holds\n1.7 L",
            ["Size: 20*30*40 cm", "Key: <Reset>", "It holds 1.7 L"],
        ),
        (
            "k.html",
            "<title>Fan</title><nav>Home</nav><style>p{}</style><p>It<br>is <b>qu</b>iet<div>Yes",
            ["Fan: It is quiet", "Fan: Yes"],
        ),
        ("k.html", b"<meta charset=windows-1252><p>20 \xb0C", ["20 °C"]),
        ("k.html", "<p>20 °C".encode("utf-16"), ["20 °C"]),
        (
            "k.html",
            "<table><caption>Fans</caption><tr><td rowspan=2>Model<td colspan=2>Power"
            "<tr><td>low<td>high<tr><td colspan=3>Desk"
            "</tr><td rowspan=2>F-1<td>5 W<td>9 W<tr><td colspan=2>1 W</table>",
            [
                "Fans, Desk: Model: F-1; Power low: 5 W; Power high: 9 W",
                "Fans, Desk: Model: F-1; Power low / Power high: 1 W",
            ],
        ),
        (
            "k.html",
            "<table><tr><td><h2>Fan</h2>Quiet<td><table><tr><th>A<th>B<tr><td>1<td>2</table></table>",
            ["Fan: Quiet", "Fan: A: 1; B: 2"],
        ),
        ("k.csv", "Name,Pin,Min,Max,Unit\nSupply,4,-,5.5,V", ["Name: Supply; Pin: 4; Min: -; Max: 5.5 V; Unit: V"]),
        ("k.csv", "Item;Price;Unit\nNails;4,99;kg", ["Item: Nails; Price: 4,99; Unit: kg"]),
        ("k.csv", "Model,2021,2022\nS,5,6\n\nT,7,8", ["Model: S; 2021: 5; 2022: 6", "Model: T; 2021: 7; 2022: 8"]),
        ("k.csv", "By,Acme,\nModel,Load,Width\n,kg,cm\nS,5,6", ["By; Acme", "Model: S; Load kg: 5; Width cm: 6"]),
        ("k.md", "| Top | Back |\n|-|-|\n| Top | Back |", ["Top; Back"]),
        ("k.csv", "S-1,5 kg,4 cm\nS-2,6 kg,7 cm", ["S-1; 5 kg; 4 cm", "S-2; 6 kg; 7 cm"]),
        (
            "k.rst",
            "Fan\n===\n\n:Power: 35 W\n\n.. tab:: EU\n\n"
            "   It takes :kbd:`230` V, 10\\ :sup:`3` times.\n\n.. note:: Quiet\n\nBad *markup",
            ["Fan: Power: 35 W", "Fan, EU: It takes 230 V, 10³ times.", "Fan, Note: Quiet", "Fan: Bad *markup"],
        ),
    ],
)
def test_markup_is_read_as_its_author_meant_it(tmp_path, name, content, expected):
    read = [text.removeprefix("k: ").removeprefix("k, ") for text in texts(saved(tmp_path / name, content))]
    assert read == expected


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("k.html", "<html>\n<p>One\n<ul>\n<li>\nTarget</ul>", "line=4"),
        (
            "k.md",
            '!!! note\n\n    <table>\n    <tr><th>A<th>B\n    <tr\n  class="a"><td>1<td>2\n    <tr><td>Target<td>3',
            "line=7",
        ),
        ("k.rst", "One\n\n* two\n\n* Target\n", "line=5"),
        ("k.txt", "One.\n\n\nTarget.", "line=4"),
        ("k.csv", 'Name,Note\nA,"two\nlines"\n\nTarget,5\n', "line=5"),
    ],
)
def test_each_text_format_is_cited_by_line(tmp_path, name, content, place):
    assert [found for text, found in facts(saved(tmp_path / name, content)) if "Target" in text] == [place]


def test_a_long_row_is_cut_and_each_part_keeps_the_rows_and_the_columns_name(tmp_path):
    notes = " ".join(f"This is remark number {number} about it." for number in range(60))
    read = texts(saved(tmp_path / "k.md", f"| Pin | Notes |\n|-|-|\n| VIN | {notes} |"))
    assert len(read) > 3
    assert all(text.startswith("k: Pin: VIN; Notes: This is") and len(text.split()) <= MAX_WORDS for text in read)
    assert sum(text.count("remark") for text in read) == 60


@pytest.mark.parametrize("marker", ["- ", "> ", "!!! note\n"])
def test_deep_nesting_is_read_whole_or_refused(tmp_path, marker):
    def nested(depth):
        if marker == "> ":
            return "".join(f"{marker * level}word{level}\n\n" for level in range(depth)) + "Last"
        return (
            "".join(
                f"{'  ' * level}{marker}{'  ' * (level + 1) * ('!' in marker)}word{level}\n" for level in range(depth)
            )
            + "\nLast"
        )

    assert len(read := texts(saved(tmp_path / "k.md", nested(40)))) == 41
    assert read[-1] == "k: Last"
    with pytest.raises(MavexError, match=r"k\.md nests its parts more than 200 deep"):
        read_document(saved(tmp_path / "k.md", nested(300)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("k.md", "", "has no text"),
        ("k.md", "![](scan.png)", "has no text but for what is not read: picture"),
        ("k.txt", "caf\xe9".encode("cp1252"), "is not UTF-8"),
        ("k.txt", "Notes".encode("utf-16-le"), "is not UTF-8"),
        ("k.html", b"<p>caf\xe9", "is not UTF-8"),
        ("k.html", "<div>" * 100_000 + "deep", "nests its parts more than 200 deep"),
        ("k.html", "<table>" + "<tr><td colspan=9999 rowspan=999>a" * 999, "has a table of more than 2,000,000 cells"),
        ("k.rst", "".join(f"{' ' * level}word\n\n" for level in range(400)), "nests its parts more than 200 deep"),
        ("k.csv", 'a,b\n1,"2\n3,4\n', "quotation mark"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(MavexError, match=message) as raised:
        read_document(path := saved(tmp_path / name, content))
    assert str(raised.value).startswith(str(path))


@pytest.mark.parametrize(("name", "limit"), [("k.md", limits.MAX_TEXT_BYTES), ("k.pdf", limits.MAX_BYTES)])
def test_a_file_past_the_limit_is_refused_unread(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(MavexError, match=f"the limit is {limit // 2**20} MiB"):
        read_document(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("k.rst", "Text\n\n.. include:: {}\n"),
        ("k.rst", "Text\n\n.. raw:: html\n   :file: {}\n"),
        ("k.rst", "Text\n\n.. csv-table::\n   :file: {}\n"),
        ("k.md", 'Text\n\n--8<-- "{}"\n'),
    ],
)
def test_a_document_cannot_pull_in_another_file(tmp_path, name, content):
    path = saved(tmp_path / name, content.format(saved(tmp_path / "other", "swordfish")))
    assert "swordfish" not in str(texts(path))
    assert read_document(path).unread == ("included file",)


def test_check_reads_through_links_and_lists_all_that_it_did_not_read(starter, tmp_path):
    saved(tmp_path / "shared" / "fan.rst", "It is quiet.\n\n.. image:: fan.png\n")
    (tmp_path / "shared" / "back").symlink_to(tmp_path / "shared")
    for name in ("photo.jpg", "slides.pptx", "kettle.txt", "kettle.doc", ".DS_Store", "~$kettle.docx"):
        saved(starter / "documents" / name, "It boils.")
    (starter / "documents" / "linked").symlink_to(tmp_path / "shared")
    check = check_folder(starter, tmp_path / "docs")
    assert (check.problems, check.knowledge["documents"]) == ([], 2)
    assert check.unused == ["documents/kettle.doc", "documents/photo.jpg", "documents/slides.pptx"]
    assert check.unread_parts == {"documents/linked/fan.rst": ("picture",)}

    saved(starter / "documents" / "oven.doc", "It bakes.")
    (starter / "documents" / "gone").symlink_to(tmp_path / "unmounted")
    (problem,) = check_folder(starter, tmp_path / "docs").problems
    assert [place.split("/")[-1][:31] for place in problem.places] == [
        "gone is a link that leads nowhe",
        "oven.doc is in a format that ma",
    ]
