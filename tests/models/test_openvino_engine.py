import numpy as np
import pytest
from tiny_models import tiny

from mavex.method.catalogue.networks import MATCHER
from mavex.models.openvino_engine import OpenVinoEngine
from mavex.models.pretrained import fetch
from mavex.storage.home import Home


@pytest.mark.slow
def test_a_network_is_compiled_once_and_again_if_that_was_damaged(tmp_path):
    home, pixels = Home(tmp_path), np.random.default_rng(0).integers(255, size=(1, 224, 224, 3), dtype=np.uint8)
    folder = home.models / fetch(home, "matcher", tiny("matcher")["matcher"])

    def embed(workers=1):
        return OpenVinoEngine(home, True, workers).load(MATCHER, folder)(pixels)[0]

    first, (compiled,) = embed(), home.cache.glob("compiled/*/*")
    written = compiled.stat().st_mtime_ns
    np.testing.assert_allclose(embed(workers=2), first, atol=1e-3)
    assert [path.stat().st_mtime_ns for path in home.cache.glob("compiled/*/*")] == [written]
    compiled.write_bytes(compiled.read_bytes()[:1000])
    np.testing.assert_array_equal(embed(), first)
