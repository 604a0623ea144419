from .fits import degree as degree
from .fits import moved_point as moved_point
from .polynomials import centering as centering
from .polynomials import chord_and_tangent as chord_and_tangent
from .polynomials import coefficients as coefficients
