"""Finding images that show the same photograph, from their pixels alone.

Landmarks propose pairs through an index. Each pair is then laid one on the other, and is a copy
only if the grain agrees: two captures of one eye share its shapes, but not their sensor noise.
"""
