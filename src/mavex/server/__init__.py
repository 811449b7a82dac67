"""Sets up and runs a local Triton server."""
