"""Triton members and ensembles. Ensembles are linear: one with parallel steps hangs on a full queue."""
