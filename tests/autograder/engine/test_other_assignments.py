"""A course's other assignments: nbgrader grades them, and their code is kept out of the course."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from polytutor_autograder.course import CONFIG_FILE
from polytutor_autograder.grading.batch import grade
from polytutor_autograder.sandbox.isolation import lessons_folder, without
from tests.autograder.engine.classes import page_of, put
from tests.autograder.engine.test_setups import formgrader_api, stock_test
from tests.autograder.helpers import nbgrader_gradebook

HONEST = [
    "assert open('data.txt').read() == '4'",
    "import os; os.mkdir('out'); open('a', 'w').write('1'); os.rename('a', 'out/a')",
    "import tempfile; tempfile.NamedTemporaryFile().write(b'1')",
    "import subprocess; assert subprocess.check_output(['echo', '1']) == b'1\\n'",
    "import multiprocessing; assert multiprocessing.get_context('fork').Pool(1).map(abs, [-1])",
    "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.savefig('a.png')",
    "import polytutor as pt; assert pt.Polynomial([1, 2])(3) == 7",
]


def scores(course, sources, **files):
    """The mark that each source gets as a test cell of an ordinary assignment."""
    cells = [stock_test(f"t{n}", f"{source}\nNone", 1) for n, source in enumerate(sources)]
    book = new_notebook(cells=[new_code_cell("import os"), *cells])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python", "language": "python"}
    course.source("plain").mkdir()
    nbformat.write(book, course.source("plain") / "plain.ipynb")
    (course.source("plain") / "data.txt").write_text("4")
    api = formgrader_api(course)
    assert api.generate_assignment("plain")["success"]
    put(course, "ada", {"plain.ipynb": nbformat.writes(book), **files}, name="plain")
    assert api.autograde("plain", "ada")["success"]
    with nbgrader_gradebook(course) as gradebook:
        found = (gradebook.find_grade(f"t{n}", "plain", "plain", "ada") for n in range(len(cells)))
        return {source: mark.score for source, mark in zip(sources, found, strict=True)}


def test_honest_work_is_graded_by_nbgrader_as_usual(course):
    assert scores(course, HONEST) == dict.fromkeys(HONEST, 1)
    assert formgrader_api(course).generate_feedback("plain", "ada")["success"]
    assert "assert" in page_of(course, "ada", "plain")
    with pytest.raises(ValueError, match="no polytutor assignment called 'plain'"):
        grade(course, "plain")


def test_their_code_cannot_reach_keys_marks_or_other_students(course, tmp_path):
    theirs = put(course, "bob", {"hw1.ipynb": "{}"}) / "hw1.ipynb"
    secrets = [course.frozen("hw1"), theirs, course.db_path, lessons_folder() / "lesson.py"]
    secrets += [course.root / "secret_seed.txt", course.source("hw1") / "hw1.ipynb"]
    assert all(path.is_file() for path in secrets)
    tricks = [
        *(f"open({str(path)!r}, 'rb').read()" for path in secrets),
        "open('../../../gradebook.db', 'ab')",
        f"open('../../../{CONFIG_FILE}', 'a')",
        f"open({str(tmp_path / 'beside the course')!r}, 'w')",
        "os.symlink('../../../secret_seed.txt', 'soft')",
        "os.link('../../../secret_seed.txt', 'hard')",
        "os.rename('../../../secret_seed.txt', 'moved')",
        "assert os.system('cat ../../../secret_seed.txt') == 0",
    ]
    early = "open('../../../early', 'w')"
    marks = scores(course, ["pass", *tricks], **{"py_landlock.py": early})
    assert marks == {"pass": 1} | dict.fromkeys(tricks, 0)
    assert not (course.root / "early").exists()


OLD_LINUX = """
import sys
from polytutor_autograder.sandbox.inside import confinement
confinement.landlock.get_abi_version = lambda: 2
confinement.fence([sys.argv[1]], ".", [sys.executable, "-c", sys.argv[2]])
"""


@pytest.mark.parametrize(
    "emptying",
    ["os.truncate(path, 0)", "os.open(path, os.O_RDONLY | os.O_TRUNC)", "open(path, 'w')"],
)
def test_the_fence_stops_truncation_where_landlock_cannot(tmp_path, emptying):
    own = tmp_path / "course" / "own"
    own.mkdir(parents=True)
    marks, readable = tmp_path / "course" / "gradebook.db", tmp_path / "readable.txt"
    for path in (marks, readable):
        path.write_text("marks")
        code = f"import os; open('mine', 'w').write('1'); path = {str(path)!r}; {emptying}"
        command = [sys.executable, "-c", OLD_LINUX, str(marks.parent), code]
        done = subprocess.run(command, cwd=own, capture_output=True, text=True)
        assert "PermissionError" in done.stderr
        assert (path.read_text(), (own / "mine").read_text()) == ("marks", "1")


def test_an_instructor_can_take_the_fence_down(course):
    with (course.root / CONFIG_FILE).open("a", encoding="utf-8") as file:
        file.write("c.Autograding.fence = False\n")
    source = "open('../../../shared.txt', 'w').close()"
    assert scores(course.find(), [source]) == {source: 1}


def test_a_folder_that_cannot_be_listed_is_passed_through(tmp_path, monkeypatch):
    for name in ("home/me/course", "home/me/data", "usr"):
        (tmp_path / name).mkdir(parents=True)

    def listing(folder, iterdir=Path.iterdir):
        if folder.name == "home":
            raise PermissionError
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", listing)
    found = without(tmp_path, [tmp_path / "home/me/course"])
    assert set(found) == {tmp_path / "home/me/data", tmp_path / "usr"}
