"""Torch modules, and their weights on disk."""
