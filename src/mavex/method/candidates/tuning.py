"""The paper's stage 1: fine-tunes BLIP's decoder on stored backbone features, through a low-rank adapter."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor

from mavex.core import progress
from mavex.core.records import Array
from mavex.method.candidates.settings import TuningSettings
from mavex.method.candidates.tree import HIDDEN, Tokens
from mavex.models.networks.blip import ADAPTER_RANK, BlipDecoder

ANSWERS_TAUGHT = 3
WARM_UP_STEPS = 10


@dataclass(frozen=True)
class Lesson:
    """A question's U [token, 768], and the share of people who gave each answer, from start token to end token."""

    backbone: Array
    answers: Mapping[Tokens, float]


def taught_answers(given: Sequence[str], write: Callable[[str], Tokens]) -> dict[Tokens, float]:
    """The commonest answers. One that a single person gave counts only where no two people agree."""
    counts = Counter(map(write, given)).most_common(ANSWERS_TAUGHT)
    return {tokens: count / len(given) for tokens, count in counts if count > 1 or counts[0][1] == 1}


def tune(decoder: BlipDecoder, lessons: Sequence[Lesson], settings: TuningSettings, step: str) -> Array:
    """The adapter [layer, down or up, 768, rank]. It starts out changing nothing."""
    random = np.random.default_rng(0)
    start = np.zeros((decoder.layers, 2, decoder.hidden, ADAPTER_RANK), np.float32)
    start[:, 0] = random.normal(0, decoder.hidden**-0.5, start[:, 0].shape)
    adapter = torch.tensor(start, device=decoder.bert.device, requires_grad=True)
    optimiser = torch.optim.Adam([adapter], settings.learning_rate)
    orders = [random.permutation(len(lessons)) for _ in range(settings.epochs)]
    starts = range(0, len(lessons), settings.batch_size)
    batches = [order[first : first + settings.batch_size] for order, first in product(orders, starts)]
    for done, rows in enumerate(progress.track(step, batches)):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(
            (done + 1) / WARM_UP_STEPS, 1 - done / len(batches)
        )
        optimiser.zero_grad()
        lesson_loss(decoder, [lessons[row] for row in rows], adapter).backward()
        torch.nn.utils.clip_grad_norm_([adapter], 1.0)
        optimiser.step()
    return adapter.detach().cpu().numpy()


def lesson_loss(decoder: BlipDecoder, lessons: Sequence[Lesson], adapter: Tensor) -> Tensor:
    """The answers' weighted negative log-likelihood. All their token trees go through the decoder as one sequence."""
    nodes: dict[tuple[int, Tokens], int] = {}
    rows, following, shares = zip(
        *(
            (nodes.setdefault((owner, answer[:length]), len(nodes)), answer[length], share)
            for owner, lesson in enumerate(lessons)
            for answer, share in lesson.answers.items()
            for length in range(1, len(answer))
        ),
        strict=True,
    )
    mask = np.full((len(nodes), len(nodes)), HIDDEN)
    for (owner, path), row in nodes.items():
        mask[row, [nodes[owner, path[:length]] for length in range(1, len(path) + 1)]] = 0
    owners = np.repeat(np.arange(len(lessons)), [len(lesson.backbone) for lesson in lessons])
    question_mask = np.where(np.equal.outer([owner for owner, _ in nodes], owners), 0, HIDDEN)

    def tensor(values: Array | Sequence[float]) -> Tensor:
        made = torch.tensor(values, device=adapter.device)
        return made.to(decoder.bert.dtype) if made.is_floating_point() else made

    question = decoder.read(tensor(np.vstack([lesson.backbone for lesson in lessons])))
    tokens, positions = tensor([path[-1] for _, path in nodes]), tensor([len(path) - 1 for _, path in nodes])
    step = tokens, positions, tensor(mask), question[:, :, :0], tensor(np.arange(len(nodes)))
    logits, _ = decoder(*step, question, adapter.to(question.dtype), tensor(question_mask))
    likelihoods: Tensor = logits.float().log_softmax(-1)[tensor(rows), tensor(following)]
    return -(likelihoods * tensor(shares)).sum() / len(lessons)
