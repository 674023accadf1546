"""Ellipses as maps of the unit circle. Points are complex numbers, x + iy.

The functions are plain arithmetic, so that the compiled kernels can call them too.
"""

Ellipse = tuple[complex, complex, complex]  # centre, size, skew: the semi-axes are size ± |skew|


def from_circle(x: float, y: float, r: float) -> Ellipse:
    return complex(x, y), complex(r), 0j


def point_at(ellipse: Ellipse, unit: complex) -> complex:
    """Where a point of the unit disc falls."""
    return ellipse[0] + ellipse[1] * unit + ellipse[2] * unit.conjugate()


def inverse(ellipse: Ellipse) -> Ellipse:
    """The map back to the unit disc."""
    centre, size, skew = ellipse
    scale = 1 / (size * size.conjugate() - skew * skew.conjugate()).real
    size, skew = scale * size.conjugate(), -scale * skew
    return -(size * centre + skew * centre.conjugate()), size, skew


def mapped(outer: Ellipse, inner: Ellipse) -> Ellipse:
    """`inner`, carried by the map `outer`."""
    size = outer[1] * inner[1] + outer[2] * inner[2].conjugate()
    skew = outer[1] * inner[2] + outer[2] * inner[1].conjugate()
    return point_at(outer, inner[0]), complex(abs(size)), skew * size / abs(size)


def between(one: Ellipse, other: Ellipse, share: float) -> Ellipse:
    return (
        one[0] + share * (other[0] - one[0]),
        one[1] + share * (other[1] - one[1]),
        one[2] + share * (other[2] - one[2]),
    )


def reach(inner: Ellipse, outer: Ellipse) -> float:
    """No point of `inner` is further than this from `outer`'s centre, where its edge is 1."""
    centre, size, skew = mapped(inverse(outer), inner)
    return abs(centre) + abs(size) + abs(skew)
