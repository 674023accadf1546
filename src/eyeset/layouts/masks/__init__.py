"""Masks and drawn shapes, however they were saved, as label maps."""
