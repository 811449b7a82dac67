"""The weights that a release starts from, and keeps if it has no labels. `benchmarks/catalogue_fit.py` fits them."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from mavex.method.weights import Weights


class ReadingWeights(Struct, frozen=True):
    """`ranking` orders a question's candidates. `support` gives the chance that the passages say a candidate."""

    ranking: Weights
    support: Weights
    threshold: float


class Defaults(Struct, frozen=True):
    """`ranking` orders the items, and `certainty` gives the chance that the first is the one in the photo."""

    ranking: Weights
    certainty: Weights
    reading: ReadingWeights


@cache
def default_weights() -> Defaults:
    return msgspec.json.decode((files("mavex.method") / "defaults.json").read_bytes(), type=Defaults)
