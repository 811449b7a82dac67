"""Keeps each file's work under a key of its content, so that an edit redoes only that file."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from mavex.core import progress
from mavex.core.code_digest import digest_code
from mavex.core.codec import pack, unpack
from mavex.core.digests import digest
from mavex.core.workers import map_on, worker_count
from mavex.method.catalogue.listing import PARTS
from mavex.models.engine import NETWORKS, Engine
from mavex.models.pretrained import Models


class PartCache:
    def __init__(self, engine: Engine, models: Models, modules: Iterable[str], roles: Iterable[str]) -> None:
        """The work is done by the code in `modules`, with the models that have these `roles`."""
        self._home = models.home
        self._method = digest_code(NETWORKS, *modules), [models.digests[role] for role in roles], engine.precision

    def get_all[K, T](
        self, step: str, contents: Mapping[K, tuple[object, ...]], kind: type[T], load: Callable[[], Callable[[K], T]]
    ) -> list[T]:
        """A result for each of the `contents`, which start with a digest.

        `load` makes a worker, and is not called if all are known.
        """
        store, folder = self._home.store, self._home.cache / PARTS
        paths = {
            key: folder / f"{content[0]}-{digest(step, self._method, content)}" for key, content in contents.items()
        }
        found: dict[Path, T] = {}
        for path in set(paths.values()).intersection(store.files(folder)):
            with suppress(msgspec.MsgspecError, ValueError):  # a damaged one is made again
                found[path] = unpack(store.read(path) or b"", kind)
        if missing := {path: key for key, path in paths.items() if path not in found}:
            workers = [load() for _ in range(min(worker_count(), len(missing)))]
            results = map_on(workers, lambda work, key: work(key), missing.values())
            for path, result in zip(progress.track(step, missing), results, strict=True):
                store.write(path, pack(result))
                found[path] = result
        return [found[path] for path in paths.values()]
