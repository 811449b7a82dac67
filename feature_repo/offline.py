"""Questions' features from Feast's offline store."""

import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from mavex.api.errors import MavexError
from mavex.core.codec import unpack
from mavex.core.records import Knowledge, Proposal, Reading, Recognition
from mavex.feature_repo.connection import open_feast
from mavex.feature_repo.files import KNOWLEDGE, PROPOSAL, READING, RECOGNITION, FeatureFiles
from mavex.method.recipe import Recipe
from mavex.storage.home import Home

RESULTS: dict[str, type[Any]] = {RECOGNITION: Recognition, READING: Reading, PROPOSAL: Proposal, KNOWLEDGE: Knowledge}


def read_results(home: Home, recipe: Recipe, view: str, keys: Sequence[str]) -> list[Any]:
    """A record for every key, in order, by a point-in-time join as of now."""
    home.store.mirror(FeatureFiles(home.features, view).folder)
    entities = pd.DataFrame({f"{view}_key": list(dict.fromkeys(keys)), "event_timestamp": datetime.now(UTC)})
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Feast turns on those of its libraries
        table = open_feast(home, recipe).get_historical_features(entities, [f"{view}:{view}"]).to_arrow()
    rows = zip(table[f"{view}_key"].to_pylist(), table[view], strict=True)
    records = {key: unpack(content.as_py(), RESULTS[view]) for key, content in rows if content.is_valid}
    if missing := len(entities) - len(records):
        raise MavexError(f"the feature store lacks {missing} {view} rows; run again, and check the machines' clocks")
    return [records[key] for key in keys]
