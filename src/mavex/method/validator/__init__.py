"""Stage 3: validates each candidate against its knowledge, and decides."""
