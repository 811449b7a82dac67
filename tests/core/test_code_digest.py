import shutil

import pytest

from mavex.core import code_digest
from mavex.core.records import Question
from mavex.method.config import Config
from mavex.method.recipe import RETRIEVAL_MODELS, Recipe

RECIPE = Recipe(Config(), "p", dict.fromkeys(RETRIEVAL_MODELS, "m"))
QUESTION = Question("1", "Why?", "", "0", "train", "own/train", ("a",))


@pytest.fixture
def keys_after(tmp_path, monkeypatch):
    """The stages' keys, once a copy of the package has had one file edited."""

    def forget():
        code_digest.digest_code.cache_clear()
        code_digest._read.cache_clear()

    def edit(file=None, old="", new=""):
        if file:
            text = (copy / file).read_text()
            assert old in text
            (copy / file).write_text(text.replace(old, new, 1))
        forget()
        return RECIPE.proposal_key(QUESTION), RECIPE.knowledge_key(QUESTION)

    copy = shutil.copytree(code_digest._PACKAGE, tmp_path / "mavex", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(code_digest, "_PACKAGE", copy)
    yield edit
    forget()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("core/units.py", '"litre liter"', '"litre"', [True, True]),
        ("models/networks/smolvlm.py", "class ", "LIMIT = 1\nclass ", [True, True]),
        ("method/retrieval/statements.py", "\ndef ", "\nLIMIT = 1\ndef ", [False, True]),
        ("method/candidates/proposer.py", '"""Each', '# A comment.\n"""Every', [False, False]),
        ("data/documents/html.py", '"script"', '"code"', [False, False]),
        ("storage/home.py", '"cache"', '"caches"', [False, False]),
    ],
)
def test_a_stages_key_changes_with_the_code_that_it_runs_and_with_no_other(keys_after, file, old, new, changed):
    assert [before != after for before, after in zip(keys_after(), keys_after(file, old, new), strict=True)] == changed
