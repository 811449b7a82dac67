"""The `mavex serve` process. It starts Triton, guards its ports and follows promotions.

The code that runs inside Triton is in `mavex.serving`.
"""
