"""Measurements of eyeset: `speed` is `make bench`, and `quality` holds experiments."""
