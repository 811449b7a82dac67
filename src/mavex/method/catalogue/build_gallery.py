"""Builds the index of a catalogue's names and photos, and tries recognition on it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from mavex.api.errors import InvalidInputError, MavexError
from mavex.api.limits import read_photo
from mavex.core.digests import digest
from mavex.core.photos import Photo
from mavex.core.records import Array
from mavex.data.catalogue import ItemFiles
from mavex.method.catalogue.listing import IndexedItem
from mavex.method.catalogue.parts import PartCache
from mavex.method.catalogue.pictures import write_thumbnails
from mavex.method.defaults import default_weights
from mavex.method.recognition import looks
from mavex.method.recognition.gallery import Gallery, write_gallery
from mavex.method.recognition.trials import Trials, leave_out, sum_up
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

TRIALS = "trials.json"


class _Name(Struct, frozen=True):
    vector: Array


def build_gallery(
    folder: Path, items: Sequence[ItemFiles], digests: Mapping[Path, str], engine: Engine, models: Models
) -> None:
    def namer() -> Callable[[str], _Name]:
        encoder = looks.NameEncoder(engine, models)
        return lambda name: _Name(encoder.embed([name])[0])

    def looker() -> Callable[[Path], looks.Reference]:
        keep = looks.Looker(engine, models).keep

        def look(path: Path) -> looks.Reference:
            try:
                return keep(Photo(read_photo(path)))
            except InvalidInputError as error:
                raise MavexError(f"{path}: {error}") from None

        return look

    parts = PartCache(engine, models, [looks.__name__], ["namer", "matcher"])
    named = parts.get_all("Indexing names", {one.name: (digest(one.name),) for one in items}, _Name, namer)
    photos: dict[Path, tuple[object, ...]] = {path: (digests[path],) for item in items for path in item.photos}
    seen = dict(zip(photos, parts.get_all("Indexing photos", photos, looks.Reference, looker), strict=True))
    write_gallery(folder, np.array([name.vector for name in named]), list(seen.values()))
    write_thumbnails(folder, [seen[item.photos[0]].thumbnail if item.photos else b"" for item in items])
    listed = [IndexedItem(item.name, (), tuple(digests[path] for path in item.photos)) for item in items]
    trials = sum_up(listed, default_weights().ranking, leave_out(Gallery(folder, listed), listed))
    (folder / TRIALS).write_bytes(msgspec.json.encode(trials))


def read_trials(folder: Path) -> Trials:
    return msgspec.json.decode((folder / TRIALS).read_bytes(), type=Trials)
