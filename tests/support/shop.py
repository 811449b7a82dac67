"""The starter catalogue, through the real pipeline."""

import json
import shutil
from types import SimpleNamespace

from commands import mavex
from small_models import write_config

from mavex.core.sample_photos import starter_photo
from mavex.data.starter import MANUAL, MOTORCYCLE, write_manual, write_starter

BIKE, CAT, CUP = map(starter_photo, ("motorcycle_right.png", "chelsea.png", "coffee.png"))
FUEL = "How much fuel does the tank hold?"
PDF = f"catalogue/{MOTORCYCLE}/manual.pdf"


def open_shop(home, data, **sections):
    """Its first release is live, and later ones are promoted by themselves."""
    write_starter(data)
    config = write_config(data.parent, release={"promotion": "automatic"}, **sections)

    def run(folder=data, at=home):
        return json.loads(mavex(at, "run", "--data", folder, "--config", config, "--json").stdout)

    return SimpleNamespace(home=home, data=data, config=config, run=run, outcome=run())


def with_tank(data, copy, litres):
    """A copy of the data folder, with one value edited in the PDF."""
    pages = {heading: [line.replace("14.5", litres) for line in lines] for heading, lines in MANUAL.items()}
    write_manual(shutil.copytree(data, copy) / PDF, pages)
    return copy
