"""Results as people read them, or as JSON."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import msgspec

from mavex.api.answers import DOUBTS, Answer

if TYPE_CHECKING:
    from mavex.evaluation.report import Report

EVIDENCE_PER_SOURCE = 2


def show(result: object, lines: Iterable[str], as_json: bool, file: TextIO | None = None) -> None:
    try:
        if as_json:
            sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        else:
            for line in lines:  # evidence is third-party text, and must not carry escape codes to the terminal
                print("".join(character if character.isprintable() else " " for character in line), file=file)
        sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def answer_lines(answer: Answer) -> Iterator[str]:
    sure = "confident" if answer.confident else "not confident"
    if answer.doubt:
        yield f"I don't know: {DOUBTS[answer.doubt]} ({answer.doubt}). The best guess:"
    yield f"{answer.answer}  (confidence {answer.confidence:.2f}, {sure}; release {answer.release})"
    if answer.items:
        first, *others = (f"{item.name} ({item.confidence:.2f})" for item in answer.items)
        others = [other for other, item in zip(others, answer.items[1:], strict=True) if item.confidence >= 0.01]
        yield f"Item: {first if answer.item else f'none; the nearest is {first}'}" + f", or {', '.join(others)}" * bool(
            others
        )
    yield ""
    yield "Evidence" if answer.candidates[0].evidence else "No evidence was found."
    for source in dict.fromkeys(item.source for item in answer.candidates[0].evidence):
        for item in [item for item in answer.candidates[0].evidence if item.source == source][:EVIDENCE_PER_SOURCE]:
            yield f"  {source:<10}  {item.text}  <{item.reference}>"
    if answer.absent_sources and not answer.items:
        yield f"  This release has no knowledge from: {', '.join(answer.absent_sources)}"
    width = max(len(name) for name in ["Candidates", *(f"  {candidate.answer}" for candidate in answer.candidates)])
    yield ""
    yield f"{'Candidates':<{width}}  probability  support"
    for candidate in answer.candidates:
        yield f"  {candidate.answer:<{width - 2}}  {candidate.probability:11.2f}  {candidate.support:7.2f}"


def report_lines(report: Report) -> Iterator[str]:
    yield f"{report.questions} {report.split} questions, {report.precision}; points, with 95% intervals"
    yield f"  Accuracy             {report.accuracy}"
    yield f"  Averaged generators  {report.generators}"
    yield f"  Paired difference    {report.gain}"
    yield f"  The paper's rule     {report.paper_rule}"
    yield f"  Best candidate       {report.best_candidate}"
    yield f"  Calibration error    {report.calibration_error:.3f}"
    accuracy = "" if report.confident_accuracy is None else f", at accuracy {report.confident_accuracy:.1f}"
    yield f"  Confident            {report.confident_share:.0%} of answers{accuracy}"
    for table in dict.fromkeys(row.table for row in report.ablations):
        yield f"{table}: accuracy, and the whole system's lead"
        for row in report.ablations:
            if row.table == table:
                yield f"  {row.name:<50}  {row.accuracy}  {row.lead}"
    yield report.caveat
