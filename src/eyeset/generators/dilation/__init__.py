"""The same eye at another pupil size (Benalcazar et al.)."""

from eyeset.generators.dilation.loading import Dilated
from eyeset.generators.dilation.step import Dilate
from eyeset.generators.dilation.tissue import dilate

__all__ = ["Dilate", "Dilated", "dilate"]
