from typing import Annotated, Literal

from msgspec import Meta

from mavex.core.settings import Settings


class ModelNames(Settings, frozen=True):
    """Each is a Hugging Face name (optionally `name@revision`) or a folder. `spacy` is a package name or a folder."""

    blip: str = "Salesforce/blip-vqa-base"
    smolvlm: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    owlvit: str = "google/owlvit-base-patch32"
    siglip: str = "google/siglip-base-patch16-224"
    minilm: str = "sentence-transformers/all-MiniLM-L6-v2"
    spacy: str = "en_core_web_md"
    namer: str = "google/siglip2-base-patch16-224"
    """Compares a photo with the items' names."""
    matcher: str = "facebook/dinov2-base"
    """Compares a photo with the reference photos."""
    ranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    span_reader: str = "deepset/roberta-base-squad2"
    writing_reader: str = "google/flan-t5-large"
    """A T5, or any instruction model."""
    vlm: str = ""
    """Any image-text model, for the generator `vlm`."""


class InferenceSettings(Settings, frozen=True):
    """`auto` takes torch on a GPU and OpenVINO on a CPU, each at the fastest precision that the hardware has."""

    engine: Literal["auto", "openvino", "torch"] = "auto"
    precision: Literal["auto", "float32"] = "auto"
    callers: Annotated[int, Meta(ge=0, le=32)] = 0
    """How many requests a server's slow members take as one batch. 0 is one on a CPU, and up to eight on a GPU."""
