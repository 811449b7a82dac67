"""What all config sections share: unknown keys and values out of range are errors."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1)]
# `package.module:Class`
Plugin = Annotated[str, Meta(pattern=r"^[\w.]+:\w+$")]
Share = Annotated[float, Meta(ge=0, le=1)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
