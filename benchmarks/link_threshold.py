"""Chooses the object-linking threshold on the image pool, which shares no photo with any question.

A noun of a photo's captions counts as present, and a noun of another photo's captions as absent. Captions leave things
out and name things that cannot be boxed, so precision and recall both read low; the ranking of thresholds holds.

    python benchmarks/link_threshold.py --data DIR
"""

import argparse
from pathlib import Path

import numpy as np
import spacy

from mavex.core.photos import Photo
from mavex.method.config import Config
from mavex.method.knowledge.image_pool import FOLDER, read_listing
from mavex.method.retrieval.linking import Linker
from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models
from mavex.storage.home import Home
from mavex.training.prepare import fetch_models

PHOTOS = 150


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, home, config = parser.parse_args().data, Home.from_environment(), Config()
    models = Models(home, fetch_models(home, config).models)
    linker = Linker(choose_engine(home, config.inference), models, config.retrieval)
    parse = spacy.load(models.folder("spacy"))
    images = [image for image in read_listing(data) if len(image.captions) > 1]
    images = images[:: max(1, len(images) // PHOTOS)][:PHOTOS]
    nouns = [{t.lemma_.lower() for t in parse(" ".join(image.captions)) if t.pos_ == "NOUN"} for image in images]
    present, absent = [], []
    for image, named, other in zip(images, nouns, nouns[1:] + nouns[:1], strict=True):
        regions = linker.regions(Photo((data / FOLDER / image.file_name).read_bytes()))
        best = regions.scores(linker.embed([*named, *(other - named)])).max(axis=0)
        present += list(best[: len(named)])
        absent += list(best[len(named) :])
    print(f"{len(images)} photos, {len(present)} nouns present, {len(absent)} absent\nthreshold  precision  recall")
    for threshold in (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5):
        hits, false = np.sum(np.array(present) > threshold), np.sum(np.array(absent) > threshold)
        print(f"{threshold:9}  {hits / max(hits + false, 1):9.2f}  {hits / len(present):6.2f}")


if __name__ == "__main__":
    main()
