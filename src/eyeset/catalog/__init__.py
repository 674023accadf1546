"""Releasing, pulling, finding, comparing and serving datasets. Git and DVC are the only store."""
