"""A paper's notebook read back, so that the same questions can be printed."""

import re
from pathlib import Path

from polytutor.checking.question import run_source
from polytutor.editions.printed import PrintedPaper, case_paper, question_paper
from polytutor.errors import InputError
from polytutor.study.marking import code_cells

_OPENS_CASE = re.compile(r"""pt\.case\(["'](\w+)["'], *(\d+)\)""")


def printable(path: Path) -> PrintedPaper:
    """The questions of a practice paper or a case paper, without any answers that it holds.

    A practice paper's numbers are code, so the cell that holds them is run.
    """
    for _, source in code_cells(path).values():
        if case := _OPENS_CASE.search(source):
            return case_paper(case[1], int(case[2]))
        if "pt.exam(" in source:
            try:
                questions = [entry.question for entry in run_source(source)["wb"].entries]
            except Exception as error:  # The student may have typed anything into the cell.
                raise InputError(f"The first code cell of {path} fails: {error!r}") from None
            return question_paper("Practice paper", [(each, each.points) for each in questions])
    raise InputError(f"{path} is a lesson, not a paper. For a paper on it, give the lesson's name.")
