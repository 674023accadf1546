"""Scoring segmenters and iris matching."""
