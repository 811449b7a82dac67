from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace
from synthetic import make_case

from mavex import shelf as shelf_module
from mavex.candidates.proposer import generator_names
from mavex.candidates.settings import CandidateSettings
from mavex.codec import pack
from mavex.config import Config
from mavex.errors import MavexError
from mavex.feature_repo.offline import read_cases
from mavex.feature_repo.online import OnlineHits
from mavex.feature_repo.store import open_store
from mavex.home import Home
from mavex.recipe import Recipe
from mavex.records import Question
from mavex.retrieval.bertscore import Embedding
from mavex.retrieval.search import Sentence
from mavex.retrieval.settings import RetrievalSettings
from mavex.shelf import KNOWLEDGE, PROPOSAL, Shelf

RECIPE = Recipe(Config(), "p", dict.fromkeys(Config().models.__struct_fields__, "m"), {"wikipedia": "w"})
QUESTION = Question("1", "What?", "a.jpg", "photo", "train", "aokvqa/train", ("cat",))
HITS = (Sentence("wikipedia", "Cats purr.", "u", Embedding(np.ones((4, 3), np.float16), np.ones(3, np.float16))),)


def keys(recipe=RECIPE, question=QUESTION):
    return recipe.proposal_key(question), recipe.knowledge_key(question)


@pytest.mark.parametrize(
    ("changed", "kept"),
    [
        (keys(question=replace(QUESTION, id="2", photo="moved.jpg", answers=("dog",))), [True, True]),
        (keys(replace(RECIPE, snapshot={"wikipedia": "new"})), [True, False]),
        (keys(replace(RECIPE, config=Config(retrieval=RetrievalSettings(search_depth=9)))), [True, False]),
        (keys(replace(RECIPE, models=RECIPE.models | {"owlvit": "new"})), [True, False]),
        (keys(replace(RECIPE, models=RECIPE.models | {"smolvlm": "new"})), [False, False]),
        (keys(replace(RECIPE, precision="other")), [False, False]),
        (keys(question=replace(QUESTION, photo_digest="other")), [False, False]),
    ],
)
def test_work_is_redone_only_when_its_inputs_change(changed, kept):
    assert [old == new for old, new in zip(keys(), changed, strict=True)] == kept


def test_a_generator_sits_out_the_split_that_it_memorised():
    assert generator_names(CandidateSettings(), "okvqa/train") == ["blip"]
    assert generator_names(CandidateSettings(), "okvqa/val") == ["blip", "smolvlm"]


def test_results_reach_the_disk_while_the_work_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf_module, "SAVE_EVERY_SECONDS", 0)
    shelf, work, left = Shelf(tmp_path, PROPOSAL), dict.fromkeys("abc"), []

    def results():
        for key in work:
            left.append("".join(shelf.missing(work)))
            yield key, 1

    assert shelf.save(results()) == 3
    assert left == ["abc", "bc", "c"]


def test_every_question_gets_its_own_rows_from_feast(tmp_path):
    home, random = Home(tmp_path), np.random.default_rng(0)
    questions = [QUESTION, replace(QUESTION, id="2", text="Who?")]  # one photo
    cases = [make_case(random), make_case(random, answers=5, slots=0)]
    for _ in range(2):  # work done twice gives no duplicate rows
        Shelf(home.features, PROPOSAL).save(
            zip(map(RECIPE.proposal_key, questions), (c.proposal for c in cases), strict=True)
        )
        Shelf(home.features, KNOWLEDGE).save(
            zip(map(RECIPE.knowledge_key, questions), (c.knowledge for c in cases), strict=True)
        )
    assert pack(read_cases(home, RECIPE, [questions[1], QUESTION, questions[1]])) == pack(
        [cases[1], cases[0], cases[1]]
    )
    with pytest.raises(MavexError, match="lacks 1 proposal rows"):
        read_cases(home, RECIPE, [QUESTION, replace(QUESTION, text="Where?")])


def test_online_hits_belong_to_their_snapshot_and_a_server_only_reads(tmp_path):
    home = Home(tmp_path)
    OnlineHits(open_store(home, RECIPE), materialise=True).write({"cat": HITS, "nothing found": ()})
    server = OnlineHits(open_store(home, RECIPE), materialise=False)
    server.write({"dog": HITS})
    assert pack(server.read(["cat", "dog", "nothing found"])) == pack({"cat": HITS, "nothing found": ()})
    assert (
        OnlineHits(open_store(home, replace(RECIPE, snapshot={"wikipedia": "new"})), materialise=False).read(["cat"])
        == {}
    )


def test_40_000_keys_can_be_read_at_once(tmp_path):
    store = OnlineHits(open_store(Home(tmp_path), RECIPE), materialise=True)
    store.write({"39999": HITS})
    assert store.read([str(key) for key in range(40_000)]).keys() == {"39999"}


def test_tasks_that_open_the_store_at_once_all_find_every_view(tmp_path):
    with ThreadPoolExecutor(3) as tasks:
        stores = list(tasks.map(open_store, [Home(tmp_path)] * 3, [RECIPE] * 3))
    assert [len(store.list_feature_views()) for store in stores] == [3] * 3
