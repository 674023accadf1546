"""What a step needs to know of mending without loading its kernels."""

from typing import Literal

WIDEST_GAP = 0.08  # of the square root of the eye's area
Side = Literal["halfway", "outer", "inner"]  # which region a missing edge is given to
CLOSED = "no sclera is drawn, as in a closed eye"
