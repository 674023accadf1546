"""Masks from eleven parameters: two circles behind an ellipse (Putri et al.)."""

from eyeset.generators.masks.step import Masks

__all__ = ["Masks"]
