"""Runs suites of Great Expectations, writes Data Docs, and words what failed."""

from collections.abc import Mapping, Sequence
from html import escape, unescape
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from msgspec import Struct

# A table whose column `row` names each record, and each expectation under the words for its failure.
type Suite = tuple[pd.DataFrame, dict[str, Any]]


class Problem(Struct, frozen=True):
    """A kind of fault, and each file or row that has it."""

    fault: str
    places: tuple[str, ...] = ()

    def lines(self, limit: int | None = None) -> list[str]:
        named = list(self.places[:limit])
        if more := len(self.places) - len(named):
            named.append(f"and {more:,} more; `mavex data check` lists all")
        return [self.fault + ":" * bool(named), *(f"  {place}" for place in named)]


def as_frame(records: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Data Docs puts values into its pages as they are, so text is escaped."""
    escaped = [{name: escape(one) if isinstance(one, str) else one for name, one in row.items()} for row in records]
    return pd.DataFrame(escaped, dtype=object)


def find_problems(suites: Mapping[str, Suite], docs: Path) -> list[Problem]:
    site = {
        "class_name": "SiteBuilder",
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(docs.resolve())},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        data_docs_sites={"site": site},
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    source, results = context.data_sources.add_pandas("data"), list[Any]()
    for name, (frame, expectations) in suites.items():
        batch = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("all")
        for fault, expectation in expectations.items():
            expectation.meta = {"fault": fault}
        suite = context.suites.add(gx.ExpectationSuite(name, list(expectations.values())))
        definition = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
        checkpoint = gx.Checkpoint(
            name=name,
            validation_definitions=[definition],
            result_format={"result_format": "COMPLETE", "unexpected_index_column_names": ["row"]},
        )
        (outcome,) = context.checkpoints.add(checkpoint).run({"dataframe": frame}).run_results.values()
        results += outcome.results
    context.build_data_docs()
    return [_describe(result) for result in results if not result.success]


def _describe(result: Any) -> Problem:
    rows = result.result.get("unexpected_index_list") or []
    column = result.expectation_config.kwargs.get("column")
    places = (unescape(row["row"] + (f" ({row[column]})" if row.get(column) else "")) for row in rows)
    return Problem(result.expectation_config.meta["fault"], tuple(places))
