"""Finds the classes that config names as `package.module:Class`."""

import pkgutil

from mavex.api.errors import MavexError


def load_plugin[T](name: str, base: type[T]) -> type[T]:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise MavexError(f"cannot load {name}; install its package beside mavex ({error})") from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise MavexError(f"{name} is not a subclass of {base.__module__}.{base.__name__}")
    return found
