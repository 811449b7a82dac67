import time


def until(condition, seconds=300):
    """Polls less often the longer it has waited."""
    start = time.monotonic()
    while not condition():
        waited = time.monotonic() - start
        assert waited < seconds
        time.sleep(min(0.01 + waited / 10, 0.5))
