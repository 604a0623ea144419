from . import checking as checking
from . import datasets as datasets
from . import plots as plots
from .algebra.design import backticked as backticked
from .algebra.design import model_matrix as model_matrix
from .algebra.features import feature_table as feature_table
from .algebra.polynomial import Polynomial as Polynomial
from .algebra.ranges import is_extrapolation as is_extrapolation
from .algebra.ranges import power_ranges as power_ranges
from .checking.exercise import Exercise as Exercise
from .checking.exercise import Misconception as Misconception
from .checking.exercise import Option as Option
from .datasets.tables import read_table as read_table
from .plots import explore as explore
from .regression.comparison import compare as compare
from .regression.curve import fit as fit
from .regression.formula import fit_formula as fit_formula
from .regression.formula_validation import cross_validate_formulas as cross_validate_formulas
from .regression.selection import compare_degrees as compare_degrees
from .regression.validation import cross_validate as cross_validate
from .study.exam import case as case
from .study.exam import exam as exam
from .study.home import home as home
from .study.paper import paper as paper
from .study.practice import practice as practice
from .study.workbook import workbook as workbook

__version__: str
