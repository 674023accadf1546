"""Masks as annotation tools store them: polygons and run lengths."""
