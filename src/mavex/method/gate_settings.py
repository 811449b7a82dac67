from typing import Annotated, Literal

from msgspec import Meta

from mavex.core.settings import Count, Settings, Share


class QualitySettings(Settings, frozen=True):
    margin: Annotated[float, Meta(ge=0, le=100)] = 3.0
    """The loss, in points of accuracy, that the paired interval must rule out."""
    min_questions: Annotated[int, Meta(ge=2)] = 100
    """With fewer the verdict is inconclusive: two releases that agree on a handful of questions prove nothing."""
    min_accuracy: Annotated[float, Meta(ge=0, le=100)] = 35.0
    """In points, on the questions that have an answer. It binds the first release too."""
    min_precision: Annotated[float, Meta(ge=0, le=100)] = 65.0
    """The same for the answers that are marked `confident`."""
    min_slice: Annotated[int, Meta(ge=2)] = 30
    calibration_margin: Share = 0.05
    """How far the calibration error may rise over the champion's."""
    removal: Share = 0.2
    """The share of the champion's items, reference photos or passages that may go without a person's reason."""


class ServingSettings(Settings, frozen=True):
    questions: Count = 20
    agreement: Share = 0.95
    confidence_gap: Share = 0.02
    latency_seconds: Annotated[float, Meta(gt=0)] = 10.0
    """The budget for the 95th percentile, with one caller."""


class ReleaseSettings(Settings, frozen=True):
    promotion: Literal["manual", "automatic"] = "manual"
    """Whether a release that passes both gates replaces the champion, or waits for a person."""
    show_pages: bool = True
    """Whether a caller may get a picture of the PDF page that an answer cites."""
    quality: QualitySettings = QualitySettings()
    serving: ServingSettings = ServingSettings()
