"""The plug-ins through which nbgrader's converters hand polytutor's assignments to the engine.

A preprocessor would come too late: by then nbgrader has copied the student's other files to where
Formgrader serves them, and has skipped or failed on any notebook that is misnamed or damaged. The
exporter is made before all that, so it takes our assignments off the converter's list and does
them itself. The course's other assignments stay on the list, and nbgrader does them in its own
way, in kernels that are kept out of the course.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.preprocessors import Execute
from traitlets import Bool

from polytutor.errors import InputError
from polytutor_autograder.assigning.release import HOW_TO_RELEASE, withhold_solutions
from polytutor_autograder.course import SETTINGS_FILE, Course
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.grading.feedback import update_feedback
from polytutor_autograder.sandbox import isolation_problem


class Autograding(NotebookExporter):
    """Grades for `nbgrader autograde`."""

    fence = Bool(True, help="Keep other assignments' code out of the course.").tag(config=True)

    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        problems = []

        def log(result: Result) -> None:
            write = parent.log.info if result.status == "graded" else parent.log.warning
            name, notes = result.assignment.name, list(result.notes)
            write("%s, %s: %s %r", name, result.student, result.status, notes)
            problem = result.findings and result.findings.problem
            problems.append(problem and f"{result.student} could not be graded. {problem}")

        with _reported(parent):
            for course, name, students in _taken_from(parent):
                # Formgrader's server has threads, and so must not be forked into workers.
                how = Options(jobs=1, force=parent.force, students=students, feedback=False)
                grade(course, name, how, on_result=log)
            # Formgrader's button grades one submission, and says "success" unless this raises.
            if len(problems) == 1 and problems[0] and not parent.assignments:
                raise InputError(problems[0])

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        """Add a step for the other assignments; nbgrader has no setting for its kernel manager."""
        step = super().register_preprocessor(preprocessor, enabled)
        if isinstance(step, Execute) and self.fence and not isolation_problem():
            from polytutor_autograder.plugins.kernels import fenced_kernels

            if course := _course_of(self.parent):
                step.kernel_manager_class = fenced_kernels(course)
        return step


class Feedback(HTMLExporter):
    """Writes the pages for `nbgrader generate_feedback`."""

    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        with _reported(parent):
            for course, name, students in _taken_from(parent):
                pages = update_feedback(course, name, students)
                parent.log.info("%s: the feedback of %d students is up to date", name, pages)


class Releasing(NotebookExporter):
    """Keeps copies of the solutions out of what `nbgrader generate_assignment` releases."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """Export the notebook, by when nbgrader has copied the folder's other files."""
        converter: Any = self.parent
        course, name = _course_of(converter), resources["nbgrader"]["assignment"]
        if course and name in course.assigned:
            for withheld in withhold_solutions(course, name):
                converter.log.warning(
                    "Not released, as it may hold solutions: %s. %s", withheld, HOW_TO_RELEASE
                )
        return super().from_filename(filename, resources, **options)


def _course_of(converter: BaseConverter) -> Course | None:
    root = converter.coursedir.root
    return Course(root) if Path(root, SETTINGS_FILE).is_file() else None


def _taken_from(converter: BaseConverter) -> Iterator[tuple[Course, str, list[str]]]:
    """Our assignments and students among those asked for, which the converter then passes over."""
    if not (course := _course_of(converter)):
        return
    asked = converter.coursedir
    excluded = asked.student_id_exclude.split(",")
    for name in course.assigned:
        # Compared as files, since `hw1/`, and on some disks `HW1`, find the same folders.
        steps = (course.submitted, course.autograded)
        submitters = course.submitters(name)
        folders = {_identity(step(student, name)) for student in submitters for step in steps}
        ours = [path for path in converter.assignments if _identity(Path(path)) in folders]
        for path in ours:
            del converter.assignments[path]
        if ours or fnmatchcase(name, asked.assignment_id):
            matching = (
                s for s in submitters if s == asked.student_id or fnmatchcase(s, asked.student_id)
            )
            yield course, name, [student for student in matching if student not in excluded]


def _identity(folder: Path) -> tuple[int, int] | None:
    status = folder.lstat() if folder.exists() else None
    return status and (status.st_dev, status.st_ino)


@contextmanager
def _reported(converter: BaseConverter) -> Iterator[None]:
    """Stop as nbgrader does, with the reason in its log and no traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error
