"""A bounded memory of recent results, for values that are computed in batches or keyed by a digest."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence


class Recent[K: Hashable, V]:
    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K, compute: Callable[[], V]) -> V:
        return self.get_all([key], lambda _: [compute()])[0]

    def get_all(self, keys: Sequence[K], compute: Callable[[list[K]], Iterable[V]]) -> list[V]:
        """The keys' values; `compute` is called at most once, with the distinct keys that are missing."""
        if missing := [key for key in dict.fromkeys(keys) if key not in self._values]:
            self._values.update(zip(missing, compute(missing), strict=True))
        for key in keys:
            self._values.move_to_end(key)
        values = [self._values[key] for key in keys]
        while len(self._values) > self._size:
            self._values.popitem(last=False)
        return values
