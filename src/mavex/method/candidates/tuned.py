"""BLIP with its decoder fine-tuned, as a further generator. It reads what BLIP's encoders have already computed."""

from typing import ClassVar

import msgspec
from safetensors.numpy import load_file

from mavex.api.errors import MavexError
from mavex.core.photos import Photo
from mavex.method.candidates.blip import BLIP, Blip, BlipSpelling
from mavex.method.candidates.decoding import DecodingGenerator
from mavex.method.candidates.generator import Toolkit
from mavex.method.candidates.tree import AnswerTree
from mavex.models.engine import Network

TUNED = "tuned"
# Beside an adapter for each fold, and one for all: the fold of each training photo, by digest.
ALL_FOLDS, PHOTOS = "all", "photos.json"


class TunedBlip(BlipSpelling, DecodingGenerator):
    networks: ClassVar[tuple[Network, ...]] = (Network("blip", "AdaptedBlipDecoder"),)

    def __init__(self, toolkit: Toolkit) -> None:
        if not isinstance(stock := toolkit.earlier.get(BLIP), Blip):
            raise MavexError(f"the generator {TUNED} needs {BLIP} before it")
        super().__init__(toolkit.models.folder(BLIP))
        self.toolkit, self._stock, folder = toolkit, stock, toolkit.models.folder(TUNED)
        self._decode = toolkit.engine.load(self.networks[0], toolkit.models.folder(BLIP))
        self._adapters = {path.stem: load_file(path)["adapter"] for path in folder.glob("*.safetensors")}
        self._folds = msgspec.json.decode((folder / PHOTOS).read_bytes(), type=dict[str, str])

    def read(self, photo: Photo, question: str) -> AnswerTree:
        """A training photo gets the adapter that never saw it, so its candidates are as fallible as a new photo's."""
        adapter = self._adapters[self._folds.get(photo.digest, ALL_FOLDS)]
        return self._stock.read_with(lambda *step: self._decode(*step, adapter), photo, question)
