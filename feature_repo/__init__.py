"""Feast: its definitions, and the two stores as the product uses them."""
