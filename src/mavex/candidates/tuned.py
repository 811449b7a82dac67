"""BLIP with its decoder fine-tuned, as a further generator. It reads what BLIP's encoders have already computed."""

from typing import ClassVar

import msgspec
from safetensors.numpy import load_file

from mavex.candidates.blip import Blip, BlipSpelling
from mavex.candidates.tree import AnswerTree
from mavex.inference.engine import Engine, Network
from mavex.inference.pretrained import Models
from mavex.photos import Photo

TUNED = "tuned"
# Beside an adapter for each fold, and one for all: the fold of each training photo, by digest.
ALL_FOLDS, PHOTOS = "all", "photos.json"


class TunedBlip(BlipSpelling):
    networks: ClassVar[tuple[Network, ...]] = (Network("blip", "AdaptedBlipDecoder"),)
    memorised: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, engine: Engine, models: Models, stock: Blip) -> None:
        super().__init__(models.folder("blip"))
        folder = models.folder(TUNED)
        self._stock = stock
        self._decode = engine.load(self.networks[0], models.folder("blip"))
        self._adapters = {path.stem: load_file(path)["adapter"] for path in folder.glob("*.safetensors")}
        self._folds = msgspec.json.decode((folder / PHOTOS).read_bytes(), type=dict[str, str])

    def read(self, photo: Photo, question: str) -> AnswerTree:
        """A training photo gets the adapter that never saw it, so its candidates are as fallible as a new photo's."""
        adapter = self._adapters[self._folds.get(photo.digest, ALL_FOLDS)]
        return self._stock.read_with(lambda *step: self._decode(*step, adapter), photo, question)
