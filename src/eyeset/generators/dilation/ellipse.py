"""Ellipses as maps of the unit circle, for kernels. Points are complex numbers, x + iy."""

from eyeset.eye.circles import length
from eyeset.eye.compiled import lean

Ellipse = tuple[complex, complex, complex]  # centre, size, skew: the semi-axes are size ± |skew|


@lean
def point_at(ellipse: Ellipse, unit: complex) -> complex:
    """Where a point of the unit disc falls."""
    return ellipse[0] + ellipse[1] * unit + ellipse[2] * unit.conjugate()


@lean
def inverse(ellipse: Ellipse) -> Ellipse:
    """The map back to the unit disc."""
    centre, size, skew = ellipse
    scale = 1 / (size * size.conjugate() - skew * skew.conjugate()).real
    size, skew = scale * size.conjugate(), -scale * skew
    return -(size * centre + skew * centre.conjugate()), size, skew


@lean
def composed(outer: Ellipse, inner: Ellipse) -> Ellipse:
    """One map after the other."""
    size = outer[1] * inner[1] + outer[2] * inner[2].conjugate()
    skew = outer[1] * inner[2] + outer[2] * inner[1].conjugate()
    return point_at(outer, inner[0]), size, skew


@lean
def mapped(outer: Ellipse, inner: Ellipse) -> Ellipse:
    """`inner`, carried by the map `outer`, with its size made real again."""
    centre, size, skew = composed(outer, inner)
    return centre, complex(length(size)), skew * size * (1 / length(size))


@lean
def between(one: Ellipse, other: Ellipse, share: float) -> Ellipse:
    return (
        one[0] + share * (other[0] - one[0]),
        one[1] + share * (other[1] - one[1]),
        one[2] + share * (other[2] - one[2]),
    )


@lean
def reach(inner: Ellipse, outer: Ellipse) -> float:
    """No point of `inner` is further than this from `outer`'s centre, where its edge is 1."""
    centre, size, skew = mapped(inverse(outer), inner)
    return length(centre) + length(size) + length(skew)


@lean
def radius_in(back: Ellipse, point: complex) -> float:
    """1 on the edge of the ellipse whose inverse is `back`."""
    return length(point_at(back, point))
