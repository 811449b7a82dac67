"""The networks that recognise and read. They are named here so that they can be readied without their libraries."""

from mavex.models.engine import Network

NAMER_VISION = Network("namer", "SiglipVision", "int8", "siglip")
NAMER_TEXT = Network("namer", "SiglipText", file="siglip")
MATCHER = Network("matcher", "Dino", file="dino")
RANKER = Network("ranker", "Ranker", file="pairs")
SPAN_FINDER = Network("span_reader", "SpanFinder", file="pairs")
WRITER = Network("writing_reader", "T5Encoder", file="t5"), Network("writing_reader", "T5Decoder", file="t5")
