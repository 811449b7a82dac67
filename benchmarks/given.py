"""`answer_validator` on another model's candidates: the five of the paper's generator for each test question."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from subject import Subject
from timing import row

from mavex import Client
from mavex.core.records import in_split
from mavex.data.table import read_json_lines
from mavex.evaluation.metric import soft_score
from mavex.evaluation.report import Score
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server

CANDIDATES = Path("text-only", "okvqa-val-paper-candidates.jsonl.gz")
LONE_EVERY = 8


def score_given(subject: Subject) -> None:
    given = {line["question_id"]: line["candidates"] for _, line in read_json_lines(subject.data / CANDIDATES, dict)}
    questions, lone = in_split(subject.questions, "test"), []
    with running_server(subject.home, subject.release, Ports()) as server, Client(server.url, tls=False) as client:

        def score(place: int) -> tuple[float, ...]:
            question = questions[place]
            candidates = [text for text in given[int(question.id)] if text.strip()]  # its vocabulary has a blank
            answer = client.validate(question.photo, question.text, candidates)
            scores = [soft_score(text, question) for text in candidates]
            if place % LONE_EVERY == 0 and 0 in scores:
                lone.append(client.validate(question.photo, question.text, [candidates[scores.index(0)]]))
            rescored = max(answer.candidates, key=lambda candidate: candidate.generator_score)
            chosen = [soft_score(one.answer, question) for one in (rescored, answer)]
            return scores[0], max(scores), *chosen, answer.confidence, answer.confident

        with ThreadPoolExecutor(2) as threads:
            first, best, rescored, chosen, confidence, confident = np.array(
                list(threads.map(score, range(len(questions))))
            ).T
    row(f"The paper's first and best candidate, {len(questions)} questions", f"{Score.of(first)}; {Score.of(best)}")
    row("Rescored by the generators", str(Score.of(rescored)))
    row("`answer_validator`", str(Score.of(chosen)))
    row("Paired difference", str(Score.of(chosen - rescored)))
    for name, estimates, passed in (
        ("The chosen answer is right", confidence[chosen > 0], confident[chosen > 0]),
        ("All five are wrong", confidence[best == 0], confident[best == 0]),
        ("A lone wrong one", [one.confidence for one in lone], [one.confident for one in lone]),
    ):
        sure = f"mean confidence {np.mean(estimates):.2f}, median {np.median(estimates):.2f}"
        row(f"{name}, {len(estimates)} questions", f"{sure}; {np.mean(passed):.1%} `confident`")
