"""Experiments on how well eyeset works. Each is run as `python -m benchmarks.quality.NAME`."""
