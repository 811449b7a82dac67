"""Reads the text in pixels, for scanned pages and for photos."""

import threading
from functools import cache
from importlib.resources import files
from typing import Any

from rapidocr import EngineType, RapidOCR

from mavex.core.records import Array

_turn = threading.Lock()  # the reader keeps a call's state


@cache
def _reader() -> Any:
    settings: dict[str, object] = {"Global.log_level": "critical"}
    for stage in ("Det", "Cls", "Rec"):
        # The wheel's own models, by path, so that nothing is ever downloaded.
        (model,) = (path for path in (files("rapidocr") / "models").iterdir() if f"_{stage.lower()}_" in path.name)
        settings |= {f"{stage}.engine_type": EngineType.OPENVINO, f"{stage}.model_path": str(model)}
    return RapidOCR(params=settings)


def read_pixels(pixels: Array, *, any_way_up: bool = False) -> Any:
    """From BGR pixels, the lines' `txts`, `scores` and corner `boxes`; or None if there is no text."""
    with _turn:
        result = _reader()(pixels, use_cls=any_way_up)
    return result if getattr(result, "txts", None) else None
