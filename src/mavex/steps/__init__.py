"""The work of each pipeline step. The components only unpack and pack around these."""
