"""Fills a bucket as an earlier run would have, without downloading or converting anything again."""

from mavex.method.config import load_config
from mavex.method.recipe import OPEN_QUESTIONS
from mavex.storage.store import Store
from mavex.training.prepare import fetch_models


def share_models(seed, home, config, parts=OPEN_QUESTIONS):
    """`home` is the folder of `seed`, with a bucket."""
    for digest in fetch_models(seed, load_config(config), parts).models.values():
        home.store.push(seed.models / digest)
    for pin in Store().files(seed.models / "names"):
        home.store.write(pin, pin.read_bytes())
    fetch_models(home, load_config(config), parts)  # which adds the converted networks


def upload(services, folder, prefix):
    for path in folder.rglob("*.*"):
        services.s3.fput_object("mavex", f"{prefix}/{path.relative_to(folder)}", str(path))
