import itertools

import numpy as np
import pytest

from mavex.method.candidates.tree import AnswerTree

END, VOCABULARY, PROMPT = 0, 4, (1, 2)


def logits_after(tokens):
    return 2 * np.random.default_rng(list(tokens)).normal(size=VOCABULARY)


class Decoder:
    """A language model that knows a row's history only through the mask and the cache, as a real one does."""

    def __init__(self):
        self.calls = []

    def __call__(self, tokens, positions, mask, past, wanted):
        self.calls.append(len(tokens))
        added = np.stack([positions, tokens], axis=1)[None, None]
        known = np.concatenate([past, added], axis=2)[0, 0]
        histories = [sorted(known[mask[row] == 0].tolist()) for row in wanted]
        assert all([place for place, _ in history] == list(range(len(history))) for history in histories)
        return np.stack([logits_after(token for _, token in history) for history in histories]), added


def likelihood(answer, endings=(END,)):
    steps = [np.exp(logits_after(PROMPT + answer[:place])) for place in range(len(answer) + 1)]
    chosen = [*([token] for token in answer), list(endings)]
    return sum(np.log(step[tokens].sum() / step.sum()) for step, tokens in zip(steps, chosen, strict=True))


def tree(decoder, endings=(END,), stride=1):
    return AnswerTree(decoder, PROMPT, np.zeros((1, 1, 0, 2), int), lambda _: list(endings), stride)


def test_a_wide_search_finds_the_likeliest_answers_in_order():
    every = [answer for length in (1, 2, 3) for answer in itertools.product((1, 2, 3), repeat=length)]
    assert tree(Decoder()).search(27, 3) == sorted(every, key=likelihood, reverse=True)[:27]


@pytest.mark.parametrize("endings", [(END,), (END, 3)])
def test_rescoring_after_a_search_equals_scoring_each_answer_alone(endings):
    searched = tree(Decoder(), endings)
    answers = [*searched.search(2, 4), (2, 2, 1, 2), (2, 2, 1), (1,)]
    assert searched.log_likelihoods(answers) == pytest.approx([likelihood(answer, endings) for answer in answers])


def test_of_equally_likely_tokens_the_lowest_are_kept_so_that_every_numpy_gives_the_same_answers():
    def flat(tokens, positions, mask, past, wanted):
        return np.zeros((len(wanted), 5000), np.float32), np.zeros((1, 1, len(tokens), 2))

    assert tree(flat).search(3, 1) == [(1,), (2,), (3,)]


def test_padded_steps_change_no_result():
    plain, padded = tree(Decoder()), tree(decoder := Decoder(), stride=4)
    assert padded.search(3, 4) == plain.search(3, 4)
    assert padded.log_likelihoods([(2, 2, 1, 2), (1,)]) == plain.log_likelihoods([(2, 2, 1, 2), (1,)])
    assert set(decoder.calls) == {4}


def test_shared_prefixes_are_decoded_once_and_in_one_pass():
    scored = tree(decoder := Decoder())
    scored.log_likelihoods([(1, 2, 3), (1, 2, 1), (1,)])
    scored.log_likelihoods([(1, 2)])
    assert decoder.calls == [len(PROMPT) + 4]


def test_expected_answers_save_steps_and_change_no_result():
    plain, hinted = Decoder(), Decoder()
    found = tree(plain).search(3, 4)
    searched = tree(hinted)
    assert searched.search(3, 4, [*found, (3, 3, 3)]) == found
    steps = len(hinted.calls)
    assert searched.log_likelihoods([(3, 3, 3)]) == pytest.approx([likelihood((3, 3, 3))])
    assert len(hinted.calls) == steps < len(plain.calls)


def test_guessed_continuations_save_steps_and_change_no_result():
    plain, guessed = Decoder(), Decoder()
    found = tree(plain).search(3, 4)
    assert tree(guessed).search(3, 4, guess=lambda path: [(*path, token) for token in (1, 2, 3)]) == found
    assert len(guessed.calls) < len(plain.calls)
