"""The multi-granular knowledge embedding (Eq. 1-3), for one source."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mavex.method.validator.batch import Slots
from mavex.method.validator.settings import HEADS, TrainingSettings


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last axis. A row with nothing to attend to is all zeros."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


def projection(width: int, hidden: int, dropout: float) -> nn.Module:
    """Brings a pretrained model's features to one width and scale."""
    return nn.Sequential(
        nn.LayerNorm(width, elementwise_affine=False),
        nn.Dropout(dropout),
        nn.Linear(width, hidden),
        nn.LayerNorm(hidden),
    )


class Attention(nn.Module):
    """MHAtt(query, keys, keys), with the residual, layer norms and feed-forward layer of the authors' code."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (nn.Linear(hidden, hidden) for _ in range(4))
        self.feed_forward = nn.Sequential(nn.Linear(hidden, 2 * hidden), nn.GELU(), nn.Linear(2 * hidden, hidden))
        self.first_norm, self.second_norm = nn.LayerNorm(hidden), nn.LayerNorm(hidden)
        self.dropout = nn.Dropout(dropout)

    def forward(self, query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """`query` [..., hidden], `keys` [..., slot, hidden] and `mask` [..., slot] give [..., hidden]."""
        asked = self.query(query).unflatten(-1, (HEADS, -1))
        offered, values = (linear(keys).unflatten(-1, (HEADS, -1)) for linear in (self.key, self.value))
        scores = torch.einsum("...hw,...shw->...hs", asked, offered) / asked.shape[-1] ** 0.5
        mixed = torch.einsum("...hs,...shw->...hw", masked_softmax(scores, mask[..., None, :]), values).flatten(-2)
        states = self.first_norm(query + self.dropout(self.output(mixed)))
        result: Tensor = self.second_norm(states + self.dropout(self.feed_forward(states)))
        return result


class Mean(nn.Module):
    """Stands in for `Attention`, and ignores the query."""

    def forward(self, query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        return (keys * mask[..., None]).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


@dataclass(frozen=True)
class Embedded:
    question: Tensor  # [question, hidden]
    answers: Tensor  # [question, answer, hidden]


class KnowledgeEmbedding(nn.Module):
    def __init__(self, phrase_width: int, answer_width: int, settings: TrainingSettings) -> None:
        super().__init__()
        hidden, dropout = settings.hidden, settings.dropout
        self.averages_phrases = settings.mean_pooling == "question"
        self.phrase_features = projection(phrase_width, hidden, dropout)
        self.answer_features = projection(answer_width, hidden, dropout)
        self.phrase_level, self.answer_level, self.question_level = (
            Mean() if level == settings.mean_pooling else Attention(hidden, dropout)
            for level in ("phrase", "phrase", "question")
        )

    def forward(self, phrases: Tensor, joint: Tensor, phrase_slots: Slots, answer_slots: Slots) -> Embedded:
        """`phrases` [question, phrase, hidden] are the paper's u, and `joint` [question, hidden] is z."""
        # Eq. 1: each phrase attends over its queries' knowledge.
        by_phrase = self.phrase_level(phrases, self.phrase_features(phrase_slots.features), phrase_slots.mask)
        # Eq. 2: z attends over each answer's.
        asking = joint[:, None].expand(-1, answer_slots.mask.shape[1], -1)
        by_answer = self.answer_level(asking, self.answer_features(answer_slots.features), answer_slots.mask)
        # Eq. 3: the target phrase attends over the other phrases that have knowledge. A mean includes the target.
        keys = slice(0 if self.averages_phrases else 1, None)
        question = self.question_level(by_phrase[:, 0], by_phrase[:, keys], phrase_slots.mask[:, keys].any(-1))
        return Embedded(question, by_answer)
