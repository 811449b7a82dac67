"""Fetches pretrained models into the store, where releases find them by digest."""

import asyncio
import importlib.util
import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from mavex.api.errors import MavexError
from mavex.core.digests import digest, digest_files
from mavex.storage.home import Home

# Weights are taken as safetensors only: the other formats are pickles.
HUB_FILES = ("*.json", "*.txt", "*.jinja", "model*.safetensors")
SPACY_VERSION = "3.8.0"


@dataclass(frozen=True)
class Models:
    """The stored models of one run or release: `digests` maps a role, such as `blip`, to its digest."""

    home: Home
    digests: Mapping[str, str]

    def folder(self, role: str) -> Path:
        folder = self.home.models / self.digests[role]
        if not self.home.store.pull(folder):
            raise MavexError(f"the pretrained model {role} is missing from {folder}; restore the store or run again")
        return folder


def fetch(home: Home, role: str, name: str) -> str:
    """Store the model and return its digest. A name is downloaded once, and then keeps its digest."""
    home.models.mkdir(parents=True, exist_ok=True)
    with FileLock(home.models / ".lock"):
        if (folder := Path(name).expanduser()).is_dir():
            return _store(home, folder)
        pin = home.models / "names" / digest(name)
        if re.fullmatch("[0-9a-f]+", pinned := (home.store.read(pin) or b"").decode(errors="replace")):
            home.store.discard_if_damaged(home.models / pinned)
            if home.store.holds(home.models / pinned):
                return pinned
        downloads = home.models / f".{pin.name}.download"
        source = _download_spacy(name, downloads) if role == "spacy" else _download_from_hub(name, downloads)
        stored = _store(home, source, move=source.is_relative_to(downloads))
        shutil.rmtree(downloads, ignore_errors=True)
        home.store.write(pin, stored.encode())
        return stored


def _store(home: Home, source: Path, *, move: bool = False) -> str:
    files = [
        path
        for path in source.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(source).parts)
    ]
    target = home.models / digest_files(source, files)
    home.store.discard_if_damaged(target)
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=home.models, prefix=".") as drafts:
            draft, bring = Path(drafts, "model"), shutil.move if move else shutil.copy2
            shutil.copytree(source, draft, ignore=shutil.ignore_patterns(".*"), copy_function=bring)
            if (draft / "merges.txt").exists() and not (draft / "tokenizer.json").exists():
                _write_tokenizer(draft)
            draft.rename(target)
    home.store.push(target)
    return target.name


def _write_tokenizer(folder: Path) -> None:
    """OWL-ViT is published with a vocabulary and merges only. With this file, serving needs no transformers."""
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(folder, local_files_only=True).backend_tokenizer.save(str(folder / "tokenizer.json"))


def _download_from_hub(name: str, folder: Path) -> Path:
    from huggingface_hub import constants, snapshot_download

    # Some set this to years, meaning no limit. The hub's HTTP client overflows on a wait of more than 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)
    repository, _, revision = name.partition("@")
    try:
        snapshot_download(
            repository,
            revision=revision or None,
            local_dir=folder,
            allow_patterns=list(HUB_FILES),
            ignore_patterns=["*/*"],
        )
    except (OSError, ValueError) as error:
        raise MavexError(f"cannot download {name}; check the name and the network, or name a folder: {error}") from None
    # Without a network, the hub's client returns whatever an interrupted download left.
    if not all(any(folder.glob(pattern)) for pattern in ("config.json", "*_config.json", "*.safetensors")):
        raise MavexError(f"{name} lacks a config, a preprocessor or safetensors weights; check the network")
    return folder


def _download_spacy(name: str, folder: Path) -> Path:
    """The installed package of that name, or else conda-forge's: spaCy's models are not on PyPI."""
    if (installed := importlib.util.find_spec(name)) and installed.origin:
        folder = Path(installed.origin).parent
    else:
        asyncio.run(_install_from_conda_forge(f"spacy-model-{name} =={SPACY_VERSION}", folder))
    return next(folder.glob(f"**/{name}-*/config.cfg")).parent


async def _install_from_conda_forge(package: str, folder: Path) -> None:
    from rattler import Gateway, MatchSpec
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    try:
        gateway = Gateway(cache_dir=folder / "index")
        found = await gateway.query(["conda-forge"], ["noarch"], [MatchSpec(package)], recursive=False)
        record = max(record for records in found for record in records)
        await download_and_extract(Client(), record.url, folder / "package", record.sha256)
    except Exception as error:  # rattler's errors share no base class
        raise MavexError(f"cannot fetch {package} from conda-forge; set models.spacy to a folder: {error}") from None
