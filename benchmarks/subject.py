"""What is measured: the champion, its data, and questions that it has never met."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mavex.core.records import Question, in_split
from mavex.data.table import read_json_lines
from mavex.data.validation import read_questions
from mavex.feature_repo.files import KNOWLEDGE, FeatureFiles
from mavex.method.knowledge.image_pool import FOLDER, read_listing
from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models
from mavex.release.copies import pull_release
from mavex.release.deployment import require_current
from mavex.release.manifest import read_release
from mavex.storage.home import Home

MORE_QUESTIONS = Path("text-only", "okvqa-train.jsonl.gz")


@dataclass(frozen=True)
class Asked:
    photo: str
    text: str
    answers: tuple[str, ...]


class Subject:
    def __init__(self, data: Path) -> None:
        self.data, self.home = data, Home.from_environment()
        self.release = require_current(self.home).live
        self.version, self.folder = self.release.version, pull_release(self.home, self.release)
        self.recipe = read_release(self.folder).recipe
        self.models = Models(self.home, self.recipe.models)
        self.engine = choose_engine(self.home, self.recipe.config.inference)

    @cached_property
    def questions(self) -> list[Question]:
        return read_questions(self.home, self.data)

    def unseen(self) -> Iterator[Asked]:
        """Questions that no run has met, each about a new photo. Those that a `--limit` left out come first."""
        training = {self.recipe.knowledge_key(one): one for one in in_split(self.questions, "train")}
        left_out = FeatureFiles(self.home.features, KNOWLEDGE).missing(training).values()
        yield from {one.photo_digest: Asked(one.photo, one.text, one.answers) for one in left_out}.values()
        yield from self.paired(backwards=False)
        raise SystemExit("no unseen question is left; train the champion with a lower --limit")

    def paired(self, *, backwards: bool) -> Iterator[Asked]:
        """Questions that came without a photo, each with the unused pool image whose caption fits it best."""
        if not (self.data / MORE_QUESTIONS).exists():
            return
        showing = defaultdict(list)
        for image in read_listing(self.data):
            for word in _words(" ".join(image.captions)):
                showing[word].append(str(self.data / FOLDER / image.file_name))
        entries = [entry for _, entry in read_json_lines(self.data / MORE_QUESTIONS, dict)]
        used = {one.text for one in self.questions}
        for entry in reversed(entries) if backwards else entries:
            fit: Counter[str] = Counter()
            for word in _words(" ".join([entry["question"], *entry["raw_answers"]])):
                fit.update({photo: len(showing[word]) ** -0.5 for photo in showing[word] if photo not in used})
            if fit and entry["question"] not in used:
                asked = Asked(fit.most_common(1)[0][0], entry["question"], tuple(entry["raw_answers"]))
                used |= {asked.photo, asked.text}
                yield asked


def borrowing_home(root: Path, lender: Home) -> Home:
    """An empty home that need not download or convert anything."""
    home = Home(root)
    for link, target in ((home.models, lender.models), (home.cache, lender.cache)):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    return home


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[a-z]{3,}", text.lower())))
