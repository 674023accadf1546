"""The eye as arrays: samples, regions, geometry, the rubber sheet and iris codes."""
