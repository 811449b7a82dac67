"""Opens what earlier versions of `mavex` stored. All that knows an old format or an old place is here.

A manifest is brought up to date as it is read, one format at a time. Its file never changes, since the deployment
record and the verdicts name it by its digest.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from mavex.core.digests import digest
from mavex.method.recipe import Recipe
from mavex.storage.home import Home
from mavex.storage.store import listing_path

type Manifest = dict[str, Any]


def _name_the_weights(manifest: Manifest) -> Manifest:
    """Format 2 lists the calibration's weights in a fixed order, and format 3 names them."""
    generators = dict.fromkeys(["blip", *manifest["recipe"]["config"]["candidates"]["extra_generators"]])
    logs, likelihoods = ([f"{kind}/{name}" for name in generators] for kind in ("log_likelihood", "likelihood"))
    cues = "solved_vote solved_best solved_frequency repeats_question is_an_option borrows_words"
    cues += " yes_or_no_unasked declines"
    names = {"cues": [f"cue/{name}" for name in cues.split()], "fusion": [*logs, "p", "support", "consistent", "cues"]}
    names["confidence"] = [*logs, *likelihoods, "p", "support", *names["cues"], "constant"]
    named = {part: dict(zip(names[part], manifest["calibration"][part], strict=True)) for part in names}
    return manifest | {"format": 3, "calibration": manifest["calibration"] | named}


def _name_the_parts(manifest: Manifest) -> Manifest:
    """Up to format 3, every release has a validator, and none recognises or reads."""
    parts = {"recognition": False, "documents": False, "validator": True, "linking": False}
    return manifest | {"format": 4, "recipe": manifest["recipe"] | {"parts": parts}, "reading": None}


# From each format to the next.
MIGRATIONS: dict[int, Callable[[Manifest], Manifest]] = {2: _name_the_weights, 3: _name_the_parts}


def format_2_copy(home: Home, version: str) -> Path:
    """Where a release's copy for servers lay, with its files in `release/`. Copies are now named by their digest."""
    return home.root / ("releases" if home.bucket else "deployments") / version


def format_2_online_store(home: Home, recipe: Recipe) -> Path:
    parts = 1, recipe.searched, recipe.models.get("minilm"), str(home.features), *["redis"] * bool(home.redis_url)
    return home.features / "online" / digest(*parts)


def unlisted_damage(home: Home, folder: Path) -> list[str]:
    """A home of format 2 kept no listings. Such a folder gets one if each of its files can be read to its end."""
    if home.bucket or listing_path(folder).exists():
        return []
    import numpy as np
    from safetensors import safe_open

    from mavex.method.knowledge.text_index import TextIndex

    readers: dict[str, Callable[[Path], object]] = {
        "**/*.json": lambda path: json.loads(path.read_bytes()),
        "*.msgpack": lambda path: msgspec.msgpack.decode(path.read_bytes()),
        "*.npy": lambda path: np.load(path, "r"),
        "*.safetensors": lambda path: safe_open(path, "np"),
        "*.store": lambda path: TextIndex(path.parent).search("one", 1),
    }
    for pattern, read in readers.items():
        for path in folder.glob(pattern):
            try:
                read(path)
            except Exception:  # these libraries' errors share no base class
                return [path.name]
    home.store.push(folder)
    return []
