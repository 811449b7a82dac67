"""Stage 1: answer candidates, and the backbone features from the same pass."""
