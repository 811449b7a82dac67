"""Answers read from an item's documents, and how well the passages support them."""
