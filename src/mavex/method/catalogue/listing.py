"""What a catalogue's index says of itself. Releases name the index, so this record carries a format number."""

from pathlib import Path

import msgspec
from msgspec import Struct

from mavex.api.errors import MavexError

FORMAT = 1
LISTING = "listing.json"
# In the cache: each file's work, under a name that starts with the file's digest.
PARTS = "catalogue-parts"


class IndexedDocument(Struct, frozen=True):
    """`path` starts at the data folder. `unread` names the parts that are in no passage."""

    path: str
    digest: str
    passages: int
    unread: tuple[str, ...]


class IndexedItem(Struct, frozen=True):
    """`documents` are places among the listing's, and `photos` are the reference photos' digests."""

    name: str
    documents: tuple[int, ...]
    photos: tuple[str, ...]


class Trial(Struct, frozen=True):
    """What a reference photo of `item` was taken for, when it was left out."""

    item: str
    photo: str
    taken_for: str


class Listing(Struct, frozen=True):
    """`general` are the documents about all items. `ranking` and `certainty` are recognition's weights.

    `copies` is false if the photos of one item do not share corners, as those of a species do not.
    """

    format: int
    items: tuple[IndexedItem, ...]
    documents: tuple[IndexedDocument, ...]
    general: tuple[int, ...]
    ranking: dict[str, float]
    certainty: dict[str, float]
    trials: tuple[Trial, ...] = ()
    copies: bool = True


NO_LISTING = Listing(FORMAT, (), (), (), {}, {})


def read_listing(folder: Path) -> Listing:
    try:
        listing = msgspec.json.decode((folder / LISTING).read_bytes(), type=Listing)
    except (OSError, msgspec.MsgspecError) as error:
        raise MavexError(f"the catalogue's index in {folder} is damaged: {error}") from None
    if listing.format != FORMAT:
        raise MavexError(f"the catalogue's index in {folder} has format {listing.format}; upgrade mavex")
    return listing
