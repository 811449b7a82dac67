"""A report as one HTML page that loads nothing from elsewhere."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mavex.core.photos import as_jpeg, decode
from mavex.evaluation.report import Change, Report

CHANGES_SHOWN = 50
THUMBNAIL_SIDE = 256


def render_page(version: str, report: Report, changes: Sequence[Change]) -> str:
    """Everything that comes from users or from knowledge is escaped, and the page's policy forbids scripts."""
    template = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    ).from_string((files("mavex.evaluation") / "report_page.html").read_text())
    ranked = sorted(changes, key=lambda change: -abs(change.gain))
    return template.render(
        version=version,
        report=report,
        fixed=[change for change in ranked if change.gain > 0][:CHANGES_SHOWN],
        broken=[change for change in ranked if change.gain < 0][:CHANGES_SHOWN],
        thumbnail=_thumbnail,
        votes=lambda question: Counter(question.raw_answers or question.answers).most_common(),
        reliability=_plot("Confidence", "Accuracy", report.reliability, guide=[(0, 0), (1, 1)]),
        risk_coverage=_plot("Answered", "Risk", report.risk_coverage, guide=[(0, report.risk), (1, report.risk)]),
    )


def _plot(across: str, up: str, points: Sequence[tuple[float, float]], guide: Sequence[tuple[float, float]]) -> str:
    figure = Figure((4.2, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, xlim=(0, 1.02), ylim=(0, 1.02))
    axes.plot(*zip(*guide, strict=True), color="grey", linestyle="dashed", linewidth=1)
    axes.plot(*zip(*points, strict=True), marker="o", markersize=4)
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return _embedded("svg+xml", lambda file: figure.savefig(file, format="svg"))


def _thumbnail(photo: str) -> str:
    return _embedded("jpeg", lambda file: file.write(as_jpeg(decode(Path(photo).read_bytes()), THUMBNAIL_SIDE)))


def _embedded(kind: str, write: Callable[[io.BytesIO], object]) -> str:
    write(file := io.BytesIO())
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
