"""Finds all that is wrong with a data folder, its knowledge included, without loading a model."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.records import IMAGES, SOLVED, SPLITS
from mavex.data import aokvqa, okvqa
from mavex.data.expectations import Problem
from mavex.data.table import Report
from mavex.data.team_questions import question_tables
from mavex.data.validation import inspect_photos, inspect_rows
from mavex.method.knowledge import image_pool, solved
from mavex.method.knowledge.documents import Documents
from mavex.method.knowledge.snapshot import NO_KNOWLEDGE, text_sources
from mavex.method.knowledge.source import TextSource
from mavex.training.survey import Survey


class Check(Struct, frozen=True):
    """`questions` counts each split, and `knowledge` each source's sentences, images or examples.

    `unused` names the files and folders that were not read, and `unread_parts` what was left out of each document.
    """

    questions: dict[str, int]
    knowledge: dict[str, int]
    unused: list[str]
    unread_parts: dict[str, tuple[str, ...]]
    problems: list[Problem]


def check_folder(data: Path, docs: Path) -> Check:
    survey = Survey(data)
    rows, catalogue = survey.rows, survey.catalogue
    problems, photos = inspect_rows(rows, docs, SPLITS if survey.parts.validator else (), catalogue)
    knowledge, read, faults = _read_knowledge(data, documents := Documents(data), catalogue.documents)
    knowledge |= +Counter({"items": len(catalogue.items), "reference photos": len(catalogue.photos)})
    if faults:
        problems.append(Problem("unusable knowledge", tuple(faults)))
    elif not knowledge.keys() - {SOLVED}:
        problems.append(Problem(NO_KNOWLEDGE))
    read += [*catalogue.photos, *question_tables(data), *map(Path, photos), data / okvqa.FOLDER, data / aokvqa.FOLDER]
    used = {path.relative_to(data).parts[0] for path in read if data in path.parents}
    unused = [path for path in data.glob("[!.]*") if path.name not in used]
    unused += [
        path for path in (*documents.other_files(), *catalogue.unread) if path.relative_to(data).parts[0] in used
    ]
    return Check(
        {split: sum(row.split == split and not row.fault for row in rows) for split in SPLITS},
        knowledge,
        sorted(path.relative_to(data).as_posix() for path in unused),
        {path.relative_to(data).as_posix(): parts for path, parts in documents.unread.items()},
        problems,
    )


def _read_knowledge(
    data: Path, documents: Documents, of_items: Sequence[Path]
) -> tuple[dict[str, int], list[Path], list[str]]:
    """How much each source holds, the files that were read, and their faults."""
    faults: list[str] = []
    sources = text_sources(documents)
    readings: list[tuple[str, Path, Callable[[], int]]] = [
        (name, path, partial(_count_sentences, source, path, faults.append))
        for name, source in sources.items()
        for path in [*source.files(data), *(of_items if source is documents else ())]
    ]
    readings += [(SOLVED, path, partial(_count_examples, path)) for path in solved.solved_files(data)]
    if (data / image_pool.FOLDER).is_dir():
        readings.append((IMAGES, data / image_pool.FOLDER, partial(_count_images, data, faults.append)))
    counts: Counter[str] = Counter()
    for name, _, count in progress.track("Checking knowledge", readings):
        try:
            counts[name] += count()
        except (MavexError, OSError) as error:
            faults.append(str(error))
    faults += [f"no English sentence was found in {name}" for name in sources if counts.get(name) == 0]
    return dict(+counts), [path for _, path, _ in readings], faults


def _count_sentences(source: TextSource, path: Path, report: Report) -> int:
    return sum(map(len, source.read(path, 0, report)))


def _count_examples(path: Path) -> int:
    return len(solved.read_examples([path]))


def _count_images(data: Path, report: Report) -> int:
    paths = [str(data / image_pool.FOLDER / image.file_name) for image in image_pool.read_listing(data, report)]
    for _, fault in inspect_photos("Checking the image pool", paths).values():
        if fault:
            report(fault)
    return len(paths)
