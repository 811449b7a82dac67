"""The networks that recognise and read. They are named here so that they can be readied without their libraries."""

from mavex.models.engine import Network

NAMER_VISION = Network("namer", "SiglipVision", "int8", "siglip", compact=True)
NAMER_TEXT = Network("namer", "SiglipText", "int8", "siglip", compact=True)
MATCHER = Network("matcher", "Dino", "int8", "dino", compact=True)
PASSAGE_ENCODER = Network("minilm", "MiniLm")
RANKER = Network("ranker", "Ranker", "int8", "pairs", compact=True)
SPAN_FINDER = Network("span_reader", "SpanFinder", "int8", "pairs", compact=True)
WRITER = (
    Network("writing_reader", "T5Encoder", "int8", "t5", compact=True),
    Network("writing_reader", "T5Decoder", file="t5", compact=True),
)
