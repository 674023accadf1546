"""Mask files, however they were saved, as label maps."""
