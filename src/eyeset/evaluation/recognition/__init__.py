"""Iris recognition, measured: who is paired with whom, by which matcher, with what errors."""
