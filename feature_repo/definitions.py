"""Entities and views. A record is stored as one `Bytes` feature, which Feast reads several times faster than arrays."""

from pathlib import Path

from feast import Entity, FeatureView, Field, FileSource, ValueType
from feast.types import Bytes, String

from mavex.shelf import HITS, KNOWLEDGE, PROPOSAL, Shelf


def definitions(features: Path) -> list[Entity | FeatureView]:
    """Offline, each question's proposal and knowledge. Online, each search query's hits."""
    objects: list[Entity | FeatureView] = []
    for name in (PROPOSAL, KNOWLEDGE, HITS):
        shelf, online = Shelf(features, name), name == HITS
        entity = Entity(name=shelf.key, join_keys=[shelf.key], value_type=ValueType.STRING)
        source = FileSource(name=name, path=str(shelf.folder / "*.parquet"), timestamp_field="computed_at")
        schema = [Field(name=shelf.key, dtype=String), Field(name=name, dtype=Bytes)]
        view = FeatureView(
            name=name, entities=[entity], schema=schema, source=source, online=online, offline=not online
        )
        objects += [entity, view]
    return objects
