"""Iris strips in another sensor's look: the method of Zheng et al., and its rivals on trial."""
