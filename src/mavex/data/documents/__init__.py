"""People's documents, each read into one structure whatever its format. `read.py` is the way in."""
