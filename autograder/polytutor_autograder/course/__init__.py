"""A course: an ordinary nbgrader course folder, plus our settings and what `assign` froze."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polytutor.errors import InputError
from polytutor_autograder.course.files import check_format

if TYPE_CHECKING:
    from traitlets.config import Config

    from polytutor.editions.cells import Notebook
    from polytutor_autograder.course.assignment import Assignment
    from polytutor_autograder.sandbox import Limits

SETTINGS_FILE = "polytutor.toml"
SEED_FILE = "secret_seed.txt"
CONFIG_FILE = "nbgrader_config.py"
_LAYOUT = "{nbgrader_step}/{student_id}/{assignment_id}"
_SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Course:
    """The folder made by `polytutor-course init`; its paths follow nbgrader's configuration."""

    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root).resolve())
        check_format(self.settings.get("format"), self.root / SETTINGS_FILE)

    def __reduce__(self) -> tuple[type[Course], tuple[Path]]:
        # The cached configuration may hold an instructor's own functions, which do not pickle.
        return Course, (self.root,)

    @classmethod
    def find(cls, start: Path | None = None) -> Course:
        """Return the course that holds `start`, which by default is the working folder."""
        start = Path(start or Path.cwd()).resolve()
        # A student can hand in a file of any name, and a course's configuration is code. So
        # the outermost course wins over anything that looks like one inside it.
        for folder in reversed([start, *start.parents]):
            if (folder / SETTINGS_FILE).is_file():
                return cls(folder)
        raise InputError(
            f"{start} is not inside a course. Go to the course's folder, "
            "or make one with: polytutor-course init DIR"
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        path = self.root / SETTINGS_FILE
        try:
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{path} cannot be read: {error}") from None

    @property
    def simulated(self) -> bool:
        """Whether the class was made up by `demo`."""
        return bool(self.settings.get("simulated"))

    def for_students(self, notebook: Notebook) -> Notebook:
        """The notebook, made to install polytutor if the course's students use Colab."""
        from polytutor.editions.colab import with_installer

        address = self.settings.get("colab")
        return with_installer(notebook, address) if address else notebook

    @cached_property
    def limits(self) -> Limits:
        """The sandbox's limits, with the course's own in place of the defaults."""
        from polytutor_autograder.sandbox import Limits

        chosen = self.settings.get("limits", {})
        if not isinstance(chosen, dict):
            raise InputError(f"In {SETTINGS_FILE}, set each limit on its own line under [limits].")
        if unknown := sorted(self.settings.keys() - {"format", "simulated", "colab", "limits"}):
            raise InputError(
                f"{SETTINGS_FILE} has an unknown setting, {unknown[0]}. Limits go under [limits]."
            )
        known = [field.name for field in fields(Limits)]
        for name in chosen:
            if name not in known:
                raise InputError(
                    f"{SETTINGS_FILE} sets an unknown limit, {name}. There are: {', '.join(known)}."
                )
        return Limits(**chosen)

    @property
    def seed(self) -> str:
        """The secret from which every assignment's numbers are drawn."""
        path = self.root / SEED_FILE
        seed = path.read_text(encoding="utf-8-sig").strip() if path.exists() else ""
        if not seed:
            raise InputError(f"{path} is missing or empty. Make one with: polytutor-course init .")
        return seed

    @cached_property
    def config(self) -> Config:
        """The configuration that nbgrader's own commands would see in the course's folder."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config import Config, PyFileConfigLoader

        config = Config()
        for folder in reversed([self.root, *map(Path, jupyter_config_path())]):
            path = folder / CONFIG_FILE
            if path.is_file():
                try:
                    config.merge(PyFileConfigLoader(str(path)).load_config())
                except Exception as error:
                    raise InputError(f"{path} has an error: {error!r}") from error
        config.CourseDirectory.root = str(self.root)
        return config

    def _nbgrader(self, option: str, default: str) -> str:
        # nbgrader's CourseDirectory knows these too, but importing it takes over a second.
        return self.config.CourseDirectory.get(option) or default

    @property
    def course_id(self) -> str:
        return self._nbgrader("course_id", "")

    @property
    def db_url(self) -> str:
        # nbgrader works in the course's folder, so a relative path starts there.
        url = self._nbgrader("db_url", f"{_SQLITE}gradebook.db")
        if url.startswith(_SQLITE):
            return f"{_SQLITE}{self.root / url.removeprefix(_SQLITE)}"
        return url

    @property
    def db_path(self) -> Path:
        """The gradebook's file; a course that keeps it in another kind of database is refused."""
        if not self.db_url.startswith(_SQLITE):
            raise InputError(
                "polytutor needs nbgrader's default gradebook, an SQLite file. "
                "Take CourseDirectory.db_url out of nbgrader_config.py."
            )
        return Path(self.db_url.removeprefix(_SQLITE))

    @contextmanager
    def lock(self, *names: str) -> Iterator[None]:
        """Wait until no other run is writing these assignments' work, marks or feedback."""
        import logging

        from filelock import FileLock, Timeout

        with ExitStack() as held:
            # In one order, so that two runs never wait for each other.
            for name in sorted(names):
                # A singleton, so that a run may ask again for a lock that it holds.
                lock = FileLock(self.frozen(name).with_name(f".{name}.lock"), is_singleton=True)
                try:
                    held.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    logging.getLogger(__name__).warning("Waiting for another run on %s.", name)
                    held.enter_context(lock)
            yield

    def source(self, name: str) -> Path:
        return self._folder("source", ".", name)

    def release(self, name: str) -> Path:
        return self._folder("release", ".", name)

    def submitted(self, student: str, name: str) -> Path:
        return self._folder("submitted", student, name)

    def autograded(self, student: str, name: str) -> Path:
        return self._folder("autograded", student, name)

    def feedback(self, student: str, name: str) -> Path:
        return self._folder("feedback", student, name)

    def attempts(self, student: str, name: str) -> Path:
        """The folder for a student's earlier attempts."""
        return self.root / "attempts" / student / name

    def _folder(self, step: str, student: str, name: str) -> Path:
        layout = self._nbgrader("directory_structure", _LAYOUT)
        step = self._nbgrader(f"{step}_directory", step)
        return self.root / layout.format(nbgrader_step=step, student_id=student, assignment_id=name)

    def check_private(self, path: Path) -> None:
        """Refuse to put keys or marks in a folder whose files students get."""
        for name in self.assigned:
            for folder in (self.source(name), self.release(name)):
                if path.resolve().is_relative_to(folder.resolve()):
                    raise InputError(
                        f"{path.name} would be in {folder}, whose files students get. "
                        "Run this from the course's own folder, or give -o a place outside."
                    )

    def submitters(self, name: str) -> list[str]:
        """Return the students who have a folder for this assignment under submitted/."""
        pattern = self.submitted("\0", name)
        parent = next(folder for folder in pattern.parents if "\0" not in str(folder))
        students = sorted(folder.name for folder in parent.glob("[!.]*"))
        return [student for student in students if self.submitted(student, name).is_dir()]

    @property
    def lessons(self) -> Path:
        """The folder of the instructor's private lessons."""
        return self.root / "lessons"

    def frozen(self, name: str) -> Path:
        """The file that holds what `assign` froze; it is not in source/, which gets released."""
        return self.root / "assigned" / f"{name}.json"

    def amended(self, name: str) -> Path:
        """The file that holds an assignment's amendments, once it has any."""
        return self.root / "amended" / f"{name}.json"

    @property
    def assigned(self) -> list[str]:
        """The names of the assignments made by `assign`; the course may have others."""
        return sorted(path.stem for path in self.frozen("any").parent.glob("[!.]*.json"))

    def check_assigned(self, name: str) -> None:
        """Refuse a name that is not among those."""
        if name not in self.assigned:
            advice = "Make it with: polytutor-course assign NAME LESSON..."
            if self.assigned:
                advice = f"It has: {', '.join(self.assigned)}."
            raise InputError(f"The course has no polytutor assignment called {name!r}. {advice}")

    def assignment(self, name: str) -> Assignment:
        """Load an assignment as it was frozen."""
        from polytutor_autograder.course.assignment import Assignment

        self.check_assigned(name)
        return Assignment.load(self, name)
