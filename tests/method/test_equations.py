"""Eq. 1-4, P, J and the consistency rule, on cases small enough to work out."""

from math import exp, log, sqrt

import numpy as np
import pytest
import torch
from synthetic import make_case
from torch import nn

from mavex.method.validator.batch import Slots, collate
from mavex.method.validator.consistency import consistent, paper_scores
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.embedding import Attention, KnowledgeEmbedding
from mavex.method.validator.loss import total_loss, validation_loss
from mavex.method.validator.model import Logits, Validator
from mavex.method.validator.settings import TrainingSettings

T = torch.tensor


def bare(attention):
    """With identity weights and no norms, a block gives its query plus the attention-weighted keys."""
    for linear in (attention.query, attention.key, attention.value, attention.output):
        nn.init.eye_(linear.weight)
        nn.init.zeros_(linear.bias)
    for parameter in attention.feed_forward.parameters():
        nn.init.zeros_(parameter)
    attention.first_norm = attention.second_norm = nn.Identity()
    return attention


def test_equations_1_to_3_on_a_worked_case():
    # Four heads of width one, and only head 0 is used: a query q over keys k gives q + sum(softmax(q * k) * k).
    embedding = KnowledgeEmbedding(4, 4, TrainingSettings(hidden=4, dropout=0))
    embedding.phrase_features = embedding.answer_features = nn.Identity()
    for level in (embedding.phrase_level, embedding.answer_level, embedding.question_level):
        bare(level)

    def head_0(values):
        return nn.functional.pad(T([values]).float()[..., None], (0, 3))

    # Phrases: the target, one with two queries, one with one query, and one without knowledge. 9 is padding.
    phrase_slots = Slots(head_0([[1, 9], [1, 2], [1, 9], [9, 9]]), T([[[1, 0], [1, 1], [1, 0], [0, 0]]]).bool())
    answer_slots = Slots(head_0([[0, 1], [3, 9]]), T([[[1, 1], [1, 0]]]).bool())
    embedded = embedding(head_0([0, log(3), 0, 5]), head_0(log(4)), phrase_slots, answer_slots)

    # Eq. 1: the target is 0 + 1. The second phrase weighs its keys 3 : 9, so it is ln 3 + (1 + 3 * 2) / 4.
    target, second, third = 1, log(3) + 1.75, 1
    # Eq. 2: z = ln 4 weighs the first answer's keys 1 : 4.
    assert embedded.answers[0, :, 0].tolist() == pytest.approx([log(4) + 0.8, log(4) + 3])
    # Eq. 3: the target attends over the second and third phrases, and not over itself or the fourth.
    expected = target + (exp(second) * second + exp(third) * third) / (exp(second) + exp(third))
    assert embedded.question[0, 0].item() == pytest.approx(expected)


def test_attention_scales_each_heads_scores_by_its_width():
    query, keys = T([1.0, 1, 0, 0, 0, 0, 0, 0]), T([[1.0, 1, 2, 2, 0, 0, 0, 0], [0.0] * 8])
    share = exp(2 / sqrt(2)) / (exp(2 / sqrt(2)) + 1)
    mixed = bare(Attention(8, 0))(query, keys, T([True, True]))
    assert mixed.tolist() == pytest.approx([1 + share, 1 + share, 1, 1, 0, 0, 0, 0])


def test_p_and_j_are_maxima_over_the_sources_that_have_knowledge():
    logits = Logits(
        prediction=T([[[0.9, 0.9], [0.2, 0.6], [0.4, 0.3]]]).logit(),
        prediction_mask=T([[[0, 0], [1, 1], [1, 1]]]).bool(),
        validation=T([[[[0.7, 0.9], [0.1, 0.9]], [[0.5, 0.9], [0.3, 0.9]]]]).logit(),
        validation_mask=T([[[[1, 0], [1, 0]]] * 2]).bool(),
    )
    np.testing.assert_allclose(logits.p(), [[0.4, 0.6]], atol=1e-6)
    np.testing.assert_allclose(logits.j(), [[[0.7, 0], [0.3, 0]]], atol=1e-6)


J = [[0.8, 0.5, 0.1], [0.4, 0.6, 0.3], [0.2, 0.7, 0.9]]  # rows are answers, columns are whose knowledge


def loss_of(labels, with_knowledge=(True, True, True), sources=1):
    mask = T(with_knowledge).expand(1, sources, 3, 3)
    return validation_loss(T(J).logit().expand(1, sources, 3, 3), mask, T([labels])).item()


def against_zero(*scores):
    return -sum(log(1 - score) for score in scores)


def test_equation_4_on_a_worked_case():
    diagonal = -log(0.8) + against_zero(0.6, 0.9)
    expected = diagonal + 0.3 * (against_zero(0.4, 0.7, 0.3) + against_zero(0.5, 0.4, 0.7))  # columns, then rows
    assert loss_of([1.0, 0, 0]) == pytest.approx(expected)
    assert loss_of([1.0, 0, 0], sources=3) == pytest.approx(3 * expected)


def test_two_correct_candidates_are_no_negative_pair():
    diagonal = -log(1 - 0.8) - (0.6 * log(0.6) + 0.4 * log(0.4)) - log(0.9)
    negatives = against_zero(0.4, 0.5, 0.1) + against_zero(0.5, 0.4, 0.2)  # 0.3 and 0.7 are left out
    assert loss_of([0, 0.6, 1.0]) == pytest.approx(diagonal + 0.3 * negatives)


def test_a_candidate_without_knowledge_has_no_column_in_the_loss():
    negatives = against_zero(0.4, 0.3) + against_zero(0.1, 0.4, 0.2)
    assert loss_of([1.0, 0, 0], (True, False, True)) == pytest.approx(-log(0.8) + against_zero(0.9) + 0.3 * negatives)


def test_the_total_loss_adds_each_heads_vqa_loss():
    nothing = torch.zeros(1, 1, 2, 2)
    logits = Logits(T([[[0.8, 0.5], [0.9, 0.9]]]).logit(), T([[[1, 1], [1, 0]]]).bool(), nothing, nothing.bool())
    assert total_loss(logits, T([[1.0, 0]])).item() == pytest.approx(-log(0.8) - log(0.5) - log(0.9))


@pytest.mark.parametrize(
    ("j", "passes"),
    [
        (J, [True, False, True]),  # answer 1's knowledge supports answer 2 more
        ([[0.5, 0.6], [0.1, 0.9]], [False, True]),  # answer 0 is supported more by answer 1's knowledge
        ([[0.5, 0.5], [0.5, 0.5]], [True, True]),  # ties pass
        ([[0.0, 0.0], [0.0, 0.4]], [False, True]),  # no knowledge
    ],
)
def test_consistency_checks_both_the_row_and_the_column(j, passes):
    assert consistent(np.array(j)).tolist() == passes


@pytest.mark.parametrize(
    ("p", "j", "scores"),
    [
        ([0.5, 0.55, 0.2], J, [0.4, 0.33, 0.18]),  # P's best stays eligible, but a consistent answer overtakes it
        ([0.3, 0.9, 0.2], J, [0.24, 0.54, 0.18]),  # and it can win without being consistent
        ([0.5, 0.49, 0.2], J, [0.4, 0, 0.18]),  # which no other answer can
        ([0.2, 0.7], [[0, 0], [0, 0]], [0.2, 0.7]),  # with no knowledge, P decides
    ],
)
def test_the_papers_rule_weighs_eligible_answers_by_support(p, j, scores):
    assert paper_scores(np.array(p), np.array(j)) == pytest.approx(scores)


@pytest.fixture
def validator():
    torch.manual_seed(0)
    return Validator(Dimensions.of(make_case(np.random.default_rng(0))), TrainingSettings(hidden=8)).eval()


def test_spans_are_pooled_within_the_span(validator):
    nn.init.zeros_(validator.salience.weight)
    tokens = torch.arange(3.0)[None, :, None].expand(1, 3, 8)
    assert validator.pool_spans(tokens, T([[[0, 1, 1], [1, 0, 0]]]).bool())[0, :, 0].tolist() == [1.5, 0]


def test_an_answers_knowledge_moves_only_its_own_column_of_j(validator):
    batch = collate([make_case(np.random.default_rng(1))])
    before = validator(batch).validation
    batch.answer_slots["conceptnet"].features[0, 2] = torch.arange(8.0)
    moved = (validator(batch).validation != before)[0].nonzero().tolist()
    assert moved == [[1, answer, 2] for answer in range(3)]


@pytest.mark.parametrize("slots", [0, 1])
def test_padding_changes_no_score(validator, slots):
    random = np.random.default_rng(2)
    small, large = make_case(random, answers=2, phrases=1, tokens=3, slots=slots), make_case(random, 5, 4, 9, 3)
    alone, padded = validator(collate([small])), validator(collate([small, large]))
    torch.testing.assert_close(padded.p()[0, :2], alone.p()[0])
    torch.testing.assert_close(padded.j()[0, :2, :2], alone.j()[0])
    assert not padded.p()[0, 2:].any()
