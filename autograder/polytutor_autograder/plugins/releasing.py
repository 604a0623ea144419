"""The plug-in that keeps copies of the solutions out of what `generate_assignment` releases."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter

from polytutor_autograder.assigning.release import HOW_TO_RELEASE, withhold_solutions
from polytutor_autograder.course import SETTINGS_FILE, Course


class Releasing(NotebookExporter):
    """Exports a release's notebook, by when nbgrader has copied the folder's other files."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """Withhold what may hold solutions, if the assignment is one of ours."""
        converter: Any = self.parent
        root, name = Path(converter.coursedir.root), resources["nbgrader"]["assignment"]
        if (root / SETTINGS_FILE).is_file() and name in (course := Course(root)).assigned:
            for withheld in withhold_solutions(course, name):
                converter.log.warning(
                    "Not released, as it may hold solutions: %s. %s", withheld, HOW_TO_RELEASE
                )
        return super().from_filename(filename, resources, **options)
