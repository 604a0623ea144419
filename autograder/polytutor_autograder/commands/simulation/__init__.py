"""A simulated class, for `demo`, tests and benchmarks, with a record of what was planted in it."""

from polytutor_autograder.commands.simulation.classroom import Planted, simulate, simulated_course

__all__ = ["Planted", "simulate", "simulated_course"]
