"""Datasets and other outputs on disk."""
