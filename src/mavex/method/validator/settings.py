from typing import Annotated, Literal

from msgspec import Meta

from mavex.core.settings import Count, Plugin, Settings, Share

HEADS = 4


class TrainingSettings(Settings, frozen=True):
    hidden: Annotated[int, Meta(ge=HEADS, multiple_of=HEADS)] = 128
    dropout: Share = 0.2
    epochs: Count = 12
    patience: Count = 2
    """Training ends when this many epochs in a row have not lowered the calibration loss."""
    batch_size: Count = 32
    learning_rate: Annotated[float, Meta(gt=0)] = 5e-4
    weight_decay: Annotated[float, Meta(ge=0)] = 0.05
    seed: Annotated[int, Meta(ge=0)] = 0
    mean_pooling: Literal["phrase", "question"] | None = None
    """A level of the knowledge embedding at which a plain mean takes the place of attention."""
    validation: bool = True
    """Without it there is no J and no Eq. 4, and knowledge only feeds P."""


class DecisionSettings(Settings, frozen=True):
    rule: Literal["fusion", "paper"] = "fusion"
    cues: tuple[Plugin, ...] = ()
    """Subclasses of `Cues`, beside the built-in ones."""
    risk: Share = 0.2
    """The share of accuracy that answers marked `confident` may miss."""
