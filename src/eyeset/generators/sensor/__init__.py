"""Iris strips in another sensor's look, by coupled patch dictionaries (Zheng et al.)."""
