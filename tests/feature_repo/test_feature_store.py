import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace
from synthetic import make_case

from mavex.api.errors import MavexError
from mavex.core.codec import pack
from mavex.core.records import Question
from mavex.feature_repo.connection import open_feast
from mavex.feature_repo.files import KNOWLEDGE, PROPOSAL, FeatureFiles
from mavex.feature_repo.online import ALL_STORED, MISSES, OnlineHits
from mavex.method.candidates.proposer import generator_classes
from mavex.method.candidates.settings import CandidateSettings
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.method.retrieval.bertscore import Embedding
from mavex.method.retrieval.search import Sentence
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.storage.home import Home
from mavex.training.features import load_cases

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
    assert list(generator_classes(CandidateSettings(), "okvqa/train")) == ["blip"]
    assert list(generator_classes(CandidateSettings(), "okvqa/val")) == ["blip", "smolvlm"]


def test_results_reach_the_disk_while_the_work_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr("mavex.feature_repo.files.SAVE_EVERY_SECONDS", 0)
    files, work, left = FeatureFiles(tmp_path, PROPOSAL), dict.fromkeys("abc"), []

    def results():
        for key in work:
            left.append("".join(files.missing(work)))
            yield key, 1

    assert files.save(results()) == 3
    assert left == ["abc", "bc", "c"]


def test_every_question_gets_its_own_rows_from_feast(tmp_path, monkeypatch):
    monkeypatch.setattr("mavex.training.features.READ_AT_ONCE", 2)
    home, random = Home(tmp_path), np.random.default_rng(0)
    questions = [QUESTION, replace(QUESTION, id="2", text="Who?")]  # one photo
    cases = [make_case(random), make_case(random, answers=5, slots=0)]
    for _ in range(2):  # work done twice gives no duplicate rows
        FeatureFiles(home.features, PROPOSAL).save(
            zip(map(RECIPE.proposal_key, questions), (c.proposal for c in cases), strict=True)
        )
        FeatureFiles(home.features, KNOWLEDGE).save(
            zip(map(RECIPE.knowledge_key, questions), (c.knowledge for c in cases), strict=True)
        )
    loaded = load_cases(home, RECIPE, [questions[1], QUESTION, questions[1]])
    assert pack(list(loaded)) == pack([cases[1], cases[0], cases[1]])
    assert pack([loaded[-2], loaded[1:9]]) == pack([cases[0], cases])
    assert not list(home.training.iterdir())
    with pytest.raises(MavexError, match="lacks 1 proposal rows"):
        load_cases(home, RECIPE, [QUESTION, replace(QUESTION, text="Where?")])


def test_online_hits_belong_to_their_snapshot_and_a_server_only_reads(tmp_path):
    home = Home(tmp_path)
    OnlineHits(home, RECIPE, materialise=True).write({"cat": HITS, "nothing found": ()})
    server = OnlineHits(home, RECIPE, materialise=False)
    server.write({"dog": HITS})
    assert pack(server.read(["cat", "dog", "nothing found"])) == pack({"cat": HITS, "nothing found": ()})
    assert OnlineHits(home, replace(RECIPE, snapshot={"wikipedia": "new"}), materialise=False).read(["cat"]) == {}


def test_a_long_run_stores_only_the_queries_that_recur(tmp_path):
    store = OnlineHits(Home(tmp_path), RECIPE, materialise=True)
    store.write({"early": HITS})
    store.write(dict.fromkeys(map(str, range(ALL_STORED)), HITS))
    for _ in range(MISSES - 1):
        store.write({"0": HITS})
    store.write({"1": HITS})
    assert store.read(["early", "0", "1", "2"]).keys() == {"early", "0"}


def test_40_000_keys_can_be_read_at_once(tmp_path):
    store = OnlineHits(Home(tmp_path), RECIPE, materialise=True)
    store.write({"39999": HITS})
    assert store.read([str(key) for key in range(40_000)]).keys() == {"39999"}


def test_tasks_that_open_the_store_at_once_all_find_every_view(tmp_path):
    with ThreadPoolExecutor(3) as tasks:
        stores = list(tasks.map(open_feast, [Home(tmp_path)] * 3, [RECIPE] * 3))
    assert [len(store.list_feature_views()) for store in stores] == [5] * 3


@pytest.mark.parametrize("name", ["online.db", "registry.pb"])
def test_a_damaged_online_store_is_made_again(tmp_path, name):
    OnlineHits(home := Home(tmp_path), RECIPE, materialise=True).write({"cat": HITS})
    gc.collect()  # which closes its connection, as the end of a run does
    next(tmp_path.rglob(name)).write_bytes(b"rot" * 2000)
    (store := OnlineHits(home, RECIPE, materialise=True)).write({"dog": HITS})
    assert "dog" in store.read(["cat", "dog"])


def test_the_work_of_a_damaged_shard_is_missing_again(tmp_path):
    (files := FeatureFiles(tmp_path, PROPOSAL)).save([("lost", 1)])
    (shard,) = files.folder.iterdir()
    files.save([("kept", 1)])
    shard.write_bytes(shard.read_bytes()[:-20])
    assert (files.missing({"lost": 1, "kept": 2}), shard.exists()) == ({"lost": 1}, False)
