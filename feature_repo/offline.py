"""Questions' features from Feast's offline store."""

import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypeVar

import pandas as pd

from mavex.codec import unpack
from mavex.errors import MavexError
from mavex.feature_repo.store import open_store
from mavex.home import Home
from mavex.recipe import Recipe
from mavex.records import Case, Knowledge, Proposal, Question
from mavex.shelf import KNOWLEDGE, PROPOSAL, Shelf

T = TypeVar("T")


def read_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> list[Case]:
    proposals = read_records(
        home, recipe, PROPOSAL, Proposal, [recipe.proposal_key(question) for question in questions]
    )
    knowledge = read_records(
        home, recipe, KNOWLEDGE, Knowledge, [recipe.knowledge_key(question) for question in questions]
    )
    return [Case(*records) for records in zip(proposals, knowledge, strict=True)]


def read_records(home: Home, recipe: Recipe, view: str, kind: type[T], keys: Sequence[str]) -> list[T]:
    """A record for every key, in order, by a point-in-time join as of now."""
    home.store.mirror(Shelf(home.features, view).folder)
    entities = pd.DataFrame({f"{view}_key": list(dict.fromkeys(keys)), "event_timestamp": datetime.now(UTC)})
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Feast turns on those of its libraries
        table = open_store(home, recipe).get_historical_features(entities, [f"{view}:{view}"]).to_arrow()
    rows = zip(table[f"{view}_key"].to_pylist(), table[view], strict=True)
    records = {key: unpack(content.as_py(), kind) for key, content in rows if content.is_valid}
    if missing := len(entities) - len(records):
        raise MavexError(f"the feature store lacks {missing} {view} rows; run again, and check the machines' clocks")
    return [records[key] for key in keys]
