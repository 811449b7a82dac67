"""Signals: what the generators, the validator and the cues say about a question's candidates, each under a name."""

from collections.abc import Sequence

import numpy as np

from mavex.core.records import Array, Case
from mavex.method.candidates.generator import Scorer
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.method.validator.consistency import consistent, paper_scores
from mavex.method.validator.cues import load_cues
from mavex.method.weights import Signals, Weights

# The generators' mean log-likelihood. Reports and gates measure a release against it.
BASELINE = "generators"
P, SUPPORT, CONSISTENT, PAPER_RULE, CONSTANT = "p", "support", "consistent", "paper_rule", "constant"
# Each of these is followed by the name of a generator or of a cue.
LOG_LIKELIHOOD, LIKELIHOOD, CUE = "log_likelihood/", "likelihood/", "cue/"
# Below this a generator is only saying "no", and one such score must not outweigh all else.
LOWEST_LOG_LIKELIHOOD = -20.0


def unvalidated_signals(case: Case, config: Config) -> dict[str, Array]:
    """All that needs no trained validator. A generator that sat out the question is taken to agree with the others."""
    candidates = case.proposal.candidates
    signals = {BASELINE: np.array([one.generator_score for one in candidates]), CONSTANT: np.ones(len(candidates))}
    for name, kind in generator_classes(config.candidates).items():
        if issubclass(kind, Scorer):
            given = [one.log_likelihoods.get(name, one.generator_score) for one in candidates]
            scores = np.maximum(given, LOWEST_LOG_LIKELIHOOD)
            signals |= {LOG_LIKELIHOOD + name: scores, LIKELIHOOD + name: np.exp(scores)}
    for cues in load_cues(config.decision.cues):
        signals |= {CUE + name: np.array(values, float) for name, values in cues.read(case).items()}
    return signals


def validated_signals(p: Array, j: Array) -> dict[str, Array]:
    """`p` is [answer], and `j` is [answer, knowledge]."""
    return {P: p, SUPPORT: j.diagonal(), CONSISTENT: consistent(j), PAPER_RULE: paper_scores(p, j)}


def starting_weights(signals: Signals, averaged: Sequence[str], unused: Sequence[str]) -> Weights:
    """Each is a name, or a prefix that ends in a slash. Those under an `averaged` prefix share a weight of 1."""
    weights: Weights = {}
    for wanted in (*averaged, *unused):
        names = [name for name in signals if wanted in (name, name.partition("/")[0] + "/")]
        weights |= {name: (wanted in averaged) / len(names) for name in names}
    return weights
