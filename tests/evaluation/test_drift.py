import numpy as np
from msgspec.structs import replace

from mavex.evaluation.drift import measure_shifts
from mavex.evaluation.observations import Observation, question_kind
from mavex.lifecycle import request_log
from mavex.lifecycle.request_log import RequestLog, expired_requests, read_requests
from mavex.storage.home import Home


def sample(seed, count):
    random = np.random.default_rng(seed)
    return [
        Observation("1", f"what {random.zipf(1.5)}", str(random.zipf(1.2)), random.random(), True, ())
        for _ in range(count)
    ]


def drifted(before, after):
    return {shift.mix: shift.largest for shift in measure_shifts(before, after) if shift.drifted}


def test_samples_of_one_population_seldom_drift_however_small():
    pairs = [(sample(seed, 500), sample(100 + seed, count)) for seed in range(50) for count in (3, 200)]
    assert sum(bool(drifted(*pair)) for pair in pairs) <= 3


def test_each_kind_of_shift_is_found_and_named():
    before, after = sample(0, 1000), sample(0, 200)

    def with_a_third(**changes):
        return [replace(one, **changes) if place % 3 == 0 else one for place, one in enumerate(after)]

    assert drifted(before, with_a_third(question="how many")) == {"questions": "how many"}
    assert drifted(before, with_a_third(answer="Unknown")) == {"answers": "unknown"}
    assert drifted(before, with_a_third(empty=("wikipedia",))).keys() == {"empty retrievals"}
    assert drifted(before, with_a_third(confidence=0.05)) == {"confidence": "from 0.0"}


def test_only_a_questions_first_two_words_are_kept():
    assert question_kind("  What   SPORT does Ada Lovelace play?") == "what sport"


def test_the_request_log_gives_a_releases_recent_requests(tmp_path, monkeypatch):
    log, (one, other) = RequestLog(home := Home(tmp_path)), sample(0, 2)
    for observation in (one, replace(other, release="2")):
        log.add(observation)
        log.flush()
    log.flush()
    assert (read_requests(home, "1"), expired_requests(home)) == ([one], [])
    monkeypatch.setattr(request_log, "KEPT", -request_log.KEPT)
    assert (read_requests(home, "1"), len(expired_requests(home))) == ([], 2)
