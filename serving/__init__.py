"""The code and configs that run inside Triton. `mavex.supervisor` starts Triton on them."""
