"""An instructor's own lessons: finding and vetting them, their data files, and their practice copy.

An exercise's code opens a data file by its path within the lesson's folder. Students get the files
that a question names, and no others, so notes and answer sheets can stay in that folder.
"""

import re
import shutil
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import chdir
from pathlib import Path

from polytutor import lessons
from polytutor.checking import vetting
from polytutor.checking.exercise import Exercise
from polytutor.checking.question import Question, run_source
from polytutor.editions.cells import file_text
from polytutor.editions.practice import practice
from polytutor.errors import InputError
from polytutor.lessons import Lesson
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file

MOST_DATA_MB = 20
_SOURCES = ("lesson.md", "exercises.py")
_QUOTED = re.compile(r"""["']([^"'\n]{2,255})["']""")


def own_slugs(course: Course) -> list[str]:
    """The names of the folders under the course's lessons/ that hold a lesson."""
    return sorted(path.parent.name for path in course.lessons.glob("*/lesson.md"))


def plain_name(name: str) -> str:
    """Accept a lesson as the shell completes it: ./lessons/NAME/, or a notebook's file name."""
    for slug in lessons.SLUGS:
        if name in (lessons.file_name(slug), lessons.file_name(slug).removesuffix(".ipynb")):
            return slug
    return name.replace("\\", "/").removeprefix("./").removeprefix("lessons/").rstrip("/")


def find_lesson(course: Course, name: str) -> Lesson:
    """Return a lesson by name or number; the course's own come before the built-in ones."""
    name = plain_name(name)
    for slug in own_slugs(course):
        if slug.casefold() == name.casefold():
            return lessons.load_folder(course.lessons / slug)
    return lessons.load(name)


def is_own(course: Course, lesson: Lesson) -> bool:
    """Whether the lesson is the course's, and not built in."""
    return lesson.folder.parent == course.lessons


def exercises_of(lesson: Lesson) -> tuple[Exercise, ...]:
    """Return a lesson's exercises; an error in its code becomes one line that says where."""
    try:
        with chdir(lesson.folder):
            return lesson.exercises
    except Exception as error:  # The author's code may raise anything.
        raise authors_error(lesson, error) from error


def code_files(lesson: Lesson) -> list[Path]:
    """The files that hold a lesson's solutions."""
    return [lesson.folder / "exercises.py", *lesson.folder.glob("variants.py")]


def authors_error(lesson: Lesson, error: Exception) -> InputError:
    """An error from a lesson's code, with the last line of that code that it came through."""
    files, frames = [*map(str, code_files(lesson))], traceback.extract_tb(error.__traceback__)
    lines = [f"{each.filename}, line {each.lineno}" for each in frames if each.filename in files]
    return InputError(f"{lines[-1] if lines else lesson.folder}: {type(error).__name__}: {error}")


def data_files(lesson: Lesson, texts: Iterable[str]) -> dict[str, Path]:
    """The files in the lesson's folder that these texts name, by their paths within it."""
    text = "\n".join(texts)
    paths = {p.relative_to(lesson.folder).as_posix(): p for p in sorted(lesson.folder.rglob("*"))}
    return {
        name: path
        for name, path in paths.items()
        if name not in _SOURCES and path.suffix and path.is_file() and is_named(name, text)
    }


def is_named(file: str, text: str) -> bool:
    """Whether the text has this file's path, other than as part of a longer one."""
    return bool(re.search(rf"(?:^|[^\w./-]|\./){re.escape(file)}(?![\w-]|\.\w)", text))


def shown(questions: Iterable[Question]) -> Iterator[str]:
    """What students see of these questions."""
    return (text for question in questions for text in (question.prompt, question.setup))


def copy_files(files: dict[str, Path], folder: Path) -> None:
    """Put data files in a folder, under the names that the code opens them by."""
    for name, path in files.items():
        replace_file(folder / name, path.read_bytes())


def faults(lesson: Lesson, exercise: Exercise, draws: int) -> list[str]:
    """What is wrong with an exercise, here or on a student's computer."""
    with chdir(lesson.folder):
        if found := vetting.faults(exercise, draws):
            return found
        question = exercise.pose()
    return list(_data_faults(lesson, question))


def _data_faults(lesson: Lesson, question: Question) -> Iterator[str]:
    code = question.setup if question.written else f"{question.setup}\n{question.solution}"
    for path in (Path(text.replace("\\\\", "/")) for text in _QUOTED.findall(code)):
        if (path.is_absolute() or path.parts[:1] == ("~",)) and path.suffix:
            yield (
                f"it opens {path}, which students do not have. Put the file in {lesson.folder} "
                f'and open it as "{path.name}"'
            )
    files = data_files(lesson, shown([question]))
    for name, path in files.items():
        if path.stat().st_size > MOST_DATA_MB * 10**6:
            yield f"{name} is over the {MOST_DATA_MB} MB that a data file may have"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        copy_files(files, Path(folder))
        try:
            run_source(code)
        except OSError as error:
            yield (
                f"it needs {error.filename or 'a file'}, which students would not get. Keep that "
                "in the lesson's folder, and name it in the set-up or the prompt"
            )


def write_practice(course: Course, lesson: Lesson, folder: Path) -> Path:
    """Write a folder in which students can work through the lesson; return its notebook."""
    course.check_private(folder)
    if folder.resolve() == course.root or folder.resolve().is_relative_to(course.lessons):
        raise InputError(f"{folder} holds the course's own files. Give -o a folder for students.")
    with chdir(lesson.folder):
        notebook = course.for_students(practice(lesson))
    sources = {name: lesson.folder / name for name in _SOURCES}
    files = data_files(lesson, (path.read_text("utf-8-sig") for path in sources.values()))
    copy_files(files, folder)
    inner = folder / "lessons" / lesson.slug
    shutil.rmtree(inner, ignore_errors=True)
    copy_files(sources | files, inner)
    replace_file(path := folder / f"{lesson.slug}.ipynb", file_text(notebook).encode())
    return path
