"""Entities and views. A record is stored as one `Bytes` feature, which Feast reads several times faster than arrays."""

from pathlib import Path

from feast import Entity, FeatureView, Field, FileSource, ValueType
from feast.types import Bytes, String

from mavex.feature_repo.files import HITS, KNOWLEDGE, PROPOSAL, READING, RECOGNITION, FeatureFiles


def definitions(features: Path) -> list[Entity | FeatureView]:
    """Offline, the results of each question's stored stages. Online, each search query's hits."""
    objects: list[Entity | FeatureView] = []
    for name in (RECOGNITION, READING, PROPOSAL, KNOWLEDGE, HITS):
        files, online = FeatureFiles(features, name), name == HITS
        entity = Entity(name=files.key, join_keys=[files.key], value_type=ValueType.STRING)
        source = FileSource(name=name, path=str(files.folder / "*.parquet"), timestamp_field="computed_at")
        schema = [Field(name=files.key, dtype=String), Field(name=name, dtype=Bytes)]
        view = FeatureView(
            name=name, entities=[entity], schema=schema, source=source, online=online, offline=not online
        )
        objects += [entity, view]
    return objects
