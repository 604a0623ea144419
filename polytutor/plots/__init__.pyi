from . import explore as explore
from .polynomials import centering as centering
from .polynomials import chord_and_tangent as chord_and_tangent
from .polynomials import curves as curves
from .polynomials import power_range as power_range
from .polynomials import sweep as sweep
from .style import describe as describe
