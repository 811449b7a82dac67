"""The answer prediction P and the validation matrix J."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mavex.core.records import SOURCES
from mavex.method.validator.batch import Batch
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.embedding import KnowledgeEmbedding, masked_softmax, projection
from mavex.method.validator.settings import TrainingSettings


@dataclass(frozen=True)
class Logits:
    """In `validation`, the answer axis comes first: [..., a, b] is how well b's knowledge supports answer a."""

    prediction: Tensor  # [question, head, answer]; the heads are the sources, then the base head
    prediction_mask: Tensor
    validation: Tensor  # [question, source, answer, knowledge]
    validation_mask: Tensor

    def p(self) -> Tensor:
        """P [question, answer]: the maximum over the heads."""
        return (self.prediction.sigmoid() * self.prediction_mask).amax(1)

    def j(self) -> Tensor:
        """J [question, answer, knowledge]: the maximum over the sources, and 0 where none has knowledge."""
        return (self.validation.sigmoid() * self.validation_mask).amax(1)


class Validator(nn.Module):
    def __init__(self, dimensions: Dimensions, settings: TrainingSettings) -> None:
        super().__init__()
        hidden, dropout = settings.hidden, settings.dropout
        self.validates = settings.validation

        def head() -> nn.Module:
            return nn.Sequential(nn.Linear(hidden, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, 1))

        self.tokens = projection(dimensions.backbone, hidden, dropout)
        self.salience = nn.Linear(hidden, 1)
        self.statement = projection(dimensions.statement, hidden, dropout)
        self.word = projection(dimensions.word, hidden, dropout)
        self.embeddings = nn.ModuleList(
            KnowledgeEmbedding(dimensions.phrase_findings[source], dimensions.answer_findings[source], settings)
            for source in SOURCES
        )
        self.predictors = nn.ModuleList(head() for _ in SOURCES)
        self.base_predictor = head()
        self.prior_weight = nn.Parameter(torch.tensor(0.7))
        self.validators = nn.ModuleList(head() for _ in SOURCES)

    def pool_spans(self, tokens: Tensor, spans: Tensor) -> Tensor:
        """Attentive pooling of `tokens` [question, token, hidden] within each span: [question, phrase, hidden]."""
        return masked_softmax(self.salience(tokens).transpose(1, 2).expand_as(spans), spans) @ tokens

    def forward(self, batch: Batch) -> Logits:
        tokens = self.tokens(batch.tokens)
        joint, phrases = tokens[:, 0], self.pool_spans(tokens, batch.spans)
        answers = self.statement(batch.statements) + self.word(batch.words)  # f_ans

        predictions, predicted, validations, validated = [], [], [], []
        for source, embed, predict, validate in zip(
            SOURCES, self.embeddings, self.predictors, self.validators, strict=True
        ):
            phrase_slots, answer_slots = batch.phrase_slots[source], batch.answer_slots[source]
            knowledge = embed(phrases, joint, phrase_slots, answer_slots)
            # P^k = FFN(k + z), read against each candidate's embedding because answers are open.
            predictions.append(predict((knowledge.question + joint)[:, None] * answers))
            predicted.append(batch.answers & phrase_slots.mask.flatten(1).any(1, keepdim=True))
            # J^k(a, b) = FFN(f_ans(a) * k_b * k)
            validations.append(
                validate(answers[:, :, None] * (knowledge.answers * knowledge.question[:, None])[:, None])
            )
            validated.append(batch.answers[:, :, None] & answer_slots.mask.any(-1)[:, None])
        predictions.append(self.base_predictor(joint[:, None] * answers))
        predicted.append(batch.answers)
        # The paper's P is its generator's classifier, so it starts from what the generator believes. So must ours.
        prior = 1 + self.prior_weight * batch.prior[:, None]
        return Logits(
            torch.stack(predictions, 1).squeeze(-1) + prior,
            torch.stack(predicted, 1),
            torch.stack(validations, 1).squeeze(-1),
            torch.stack(validated, 1) & self.validates,
        )
