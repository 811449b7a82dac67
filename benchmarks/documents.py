"""Reads a catalogue's documents: whether the labelled answers survive, and how fast PDFs are indexed.

The folder has `catalogue/ITEM/` with each item's documents, and `labelled/questions.jsonl`, in which a question's
`evidence` names its `file`, its `page` in a PDF, and a `quote`. It needs no release.
"""

import argparse
import json
import re
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from html import unescape
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium
from timing import row, seconds

from mavex.data.documents.read import read_document
from mavex.method.knowledge.documents import Documents
from mavex.method.knowledge.source import Fact
from mavex.method.knowledge.text_index import build_text_index

MAX_WORDS = 120
ROUNDS = 5


def tokens(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[±<>]", unicodedata.normalize("NFKC", text).casefold())


def holds(text: str, answer: str) -> bool:
    return f" {' '.join(tokens(answer))} " in f" {' '.join(tokens(text))} "


def find_answer(question: dict, facts: Sequence[Fact]) -> Fact | None:
    """A fact from the evidence's page that holds an accepted answer, and is the quoted one.

    The second is there so that a short answer, such as "16", cannot be found by chance elsewhere in the file. A quote
    may run over several sentences, so half of its words, or of the fact's, are enough.
    """
    evidence = question["evidence"]
    quote = set(tokens(unescape(re.sub(r"</?[a-z][^<>]*>|\]\([^)]*\)", " ", evidence["quote"]))))
    likeness = {}
    for fact in facts:
        on_page = "page" not in evidence or fact.reference.endswith(f"#page={evidence['page']}")
        whole = len(fact.text.split()) <= MAX_WORDS and any(holds(fact.text, answer) for answer in question["answers"])
        if on_page and whole and len(quote & (said := set(tokens(fact.text)))) >= min(len(quote), len(said)) / 2:
            likeness[fact] = len(quote & said) - len(said) / 1000
    return max(likeness, key=likeness.__getitem__, default=None)


def score(folder: Path, documents: Documents, show: bool) -> None:
    files = documents.files(documents.data)
    facts = {path: next(documents.read(path, 0)) for path in files}
    kinds = {suffix: sum(path.suffix == suffix for path in files) for suffix in sorted({path.suffix for path in files})}
    row("Read", f"{kinds}: {sum(map(len, facts.values())):,} sentences and rows")
    labelled = map(json.loads, (folder / "labelled" / "questions.jsonl").read_text().splitlines())
    asked = [question for question in labelled if "evidence" in question and question["category"] != "yesno"]
    found = named = tabled = 0
    for question in asked:
        path = documents.data / "documents" / question["item"] / question["evidence"]["file"]
        fact = find_answer(question, facts[path])
        whole = bool(fact) and (question["category"] != "table" or has_names(path, fact, question["answers"]))
        found, tabled = found + whole, tabled + (question["category"] == "table")
        named += whole and question["category"] == "table"
        if not whole or (show and question["category"] != "prose"):
            print("found" if whole else "MISSED", question["id"], question["answers"][0], "|", fact and fact.text)
    row("The answer lies in one sentence or row", f"{found} of {len(asked)}: {found / len(asked):.1%}")
    row("Of those in tables, with the row's and the column's name", f"{named} of {tabled}")


def has_names(path: Path, fact: Fact, answers: Sequence[str]) -> bool:
    rows = [block.cells for block in read_document(path).blocks if fact.reference.endswith(f"#{block.place}")]
    return any(
        column and f"{column}: {value}" in fact.text and cells[0][1] in fact.text
        for cells in rows
        for column, value in cells
        if any(holds(value, answer) for answer in answers)
    )


def time_pdfs(documents: Documents) -> None:
    pages = {path: list(pdfium.PdfDocument(path)) for path in documents.files(documents.data) if path.suffix == ".pdf"}
    layered = [path for path in pages if all(page.get_textpage().count_chars() for page in pages[path])]
    count = sum(len(pages[path]) for path in layered)

    def index(files: Sequence[Path]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            build_text_index(Path(folder), documents, files, "")

    sides = {"mavex, into the index": index} | peers()
    times: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, read in sides.items():
            times[name].append(seconds(read, layered))
    for name, taken in times.items():
        row(name, f"{count / median(taken):.0f} pages a second ({count} pages; median of {ROUNDS})")
    if scanned := [path for path in pages if path not in layered]:
        row(
            "Files with a scanned page",
            f"{seconds(index, scanned):.1f} s for {sum(len(pages[p]) for p in scanned)} pages",
        )
    others = [path for path in documents.files(documents.data) if path not in pages]
    row("Other files", f"{len(others) / median(seconds(index, others) for _ in range(ROUNDS)):.0f} a second")


def peers() -> dict[str, Callable[[Sequence[Path]], object]]:
    """PDFium, and whichever of the others is installed. None of them indexes."""
    found: dict[str, Callable[[Path], object]] = {
        "PDFium, bare text": lambda path: [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(path)]
    }
    try:
        import pdf_oxide
        import pdfplumber
    except ImportError:
        print("pip install pdf-oxide pdfplumber, to time those too")
    else:
        found["pdf-oxide, Markdown"] = lambda path: pdf_oxide.PdfDocument(str(path)).to_markdown_all()
        found["pdfplumber, text and tables"] = lambda path: [
            (page.extract_text(), page.extract_tables()) for page in pdfplumber.open(path).pages
        ]
    return {name: lambda files, read=read: list(map(read, files)) for name, read in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print what was found in tables and PDFs")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        Path(data, "documents").symlink_to(options.folder.resolve() / "catalogue")
        score(options.folder, documents := Documents(Path(data)), options.show)
        if not options.no_timing:
            time_pdfs(documents)


if __name__ == "__main__":
    main()
