"""What students are given: the release, a private lesson's data, and a new term's numbers."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter

from polytutor.errors import InputError
from polytutor_autograder.assigning import assign as assigning
from polytutor_autograder.assigning.release import release
from polytutor_autograder.course import Course
from tests.autograder.helpers import REAL_SALT, command, hand_in, marks, worked

BRAKING = """
from polytutor.checking import Number
from polytutor.checking.exercise import Exercise

stop = Exercise(
    "stop", "Stop", "Set `mean` to the mean distance, and `far` to <<k>> times that.", [],
    givens={"k": 2},
    draw=lambda rng: {"k": rng.randint(3, 9)},
    setup='cars = pd.read_csv("cars.csv")',
)

@stop.part(Number)
def mean(cars):
    "Average the column."
    return cars.distance.mean()

@stop.part(Number)
def far(mean, k):
    "Multiply."
    return mean * k
"""


@pytest.fixture
def braking(empty_course):
    folder = empty_course.lessons / "braking"
    folder.mkdir()
    (folder / "lesson.md").write_text("# Braking\n\n<!-- exercise: stop -->\n")
    (folder / "exercises.py").write_text(BRAKING)
    (folder / "cars.csv").write_text("distance\n10\n20\n60\n")
    (folder / "s.csv").write_text("The instructor's notes, whose name ends another file's.")
    return folder


def released(course, name="hw1"):
    return sorted(
        p.relative_to(course.release(name)).as_posix() for p in course.release(name).rglob("*.*")
    )


def cell_rows(course):
    queries = [
        "SELECT * FROM assignment",
        "SELECT name, kernelspec FROM notebook",
        "SELECT name, cell_type, locked, source, checksum FROM source_cell",
        "SELECT name, type, max_score, cell_type FROM base_cell JOIN grade_cells USING (id)",
        "SELECT name, type FROM base_cell JOIN solution_cells USING (id)",
    ]
    with closing(sqlite3.connect(course.db_path)) as db:
        return [sorted(db.execute(query)) for query in queries]


@pytest.mark.parametrize(("fixture", "name"), [("course", "hw1"), ("personal_course", "own")])
def test_our_release_is_nbgraders_own(request, fixture, name):
    course = request.getfixturevalue(fixture)
    notebook = course.release(name) / f"{name}.ipynb"
    ours = json.loads(notebook.read_bytes()), cell_rows(course)
    release(course, name)
    assert (json.loads(notebook.read_bytes()), cell_rows(course)) == ours


def test_assign_does_not_wait_for_nbgrader(empty_course):
    script = (
        "import sys; from polytutor_autograder.cli import app;"
        "app(['assign', 'hw1', 'one-unit-change'], standalone_mode=False);"
        "sys.exit('nbgrader' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_courses_own_settings_for_releases_are_followed(empty_course):
    with Path("nbgrader_config.py").open("a") as config:
        config.write("c.ClearSolutions.text_stub = 'Over to you'\n")
    command("assign", "hw1", "t-written")
    assert "Over to you" in (empty_course.release("hw1") / "hw1.ipynb").read_text("utf-8")


def test_copies_of_the_solutions_are_released_by_no_route(course):
    folder = course.source("hw1")
    source = folder / "hw1.ipynb"
    shutil.copy(source, folder / "hw1.ipynb.bak")
    shutil.copy(course.lessons / "kinds/exercises.py", folder / "old.py")
    (folder / "old").mkdir()
    page, _ = HTMLExporter().from_notebook_node(nbformat.read(source, 4))
    (folder / "old/draft.html").write_text(page, encoding="utf-8")
    with zipfile.ZipFile(folder / "backup.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, "a.ipynb")
    with zipfile.ZipFile(folder / "exports.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.pdf", "Unreadable.")
    for name in ("hw1.pdf", "Copy of hw1 (2).pdf", "print.pdf", "the handout.pdf", "hw1.csv"):
        (folder / name).write_text("Unreadable, or data.")
    notebook = nbformat.read(source, 4)
    notebook.cells[0].source += "\n\nRead [this](the%20handout.pdf), and hand in hw1.pdf."
    nbformat.write(notebook, source)
    release(course, "hw1")
    assert released(course) == ["hw1.csv", "hw1.ipynb", "the handout.pdf"]
    assert command("assign", "hw1", "t-range", "--replace").count("Not for students") == 9
    assert released(course) == ["hw1.csv", "hw1.ipynb"]


def test_an_archive_that_only_a_personal_set_up_names_is_released(empty_course, braking):
    (braking / "cars.csv.gz").write_bytes(gzip.compress((braking / "cars.csv").read_bytes()))
    (braking / "exercises.py").write_text(BRAKING.replace("cars.csv", "cars.csv.gz"))
    command("assign", "hw1", "braking", "--personal")
    assert released(empty_course) == ["cars.csv.gz", "hw1.ipynb"]


def test_an_error_in_a_lessons_variants_is_placed_there(empty_course, braking):
    (braking / "variants.py").write_text("\noops")
    with pytest.raises(InputError, match=r"variants\.py, line 2: NameError"):
        command("assign", "hw1", "braking")


def test_formgraders_generate_button_withholds_them_too(course):
    from nbgrader.apps.api import NbGraderAPI

    shutil.copy(course.source("hw1") / "hw1.ipynb", course.source("hw1") / "hw1.bak")
    done = NbGraderAPI(config=course.config).generate_assignment("hw1")
    assert "may hold solutions: hw1.bak" in done["log"]
    assert released(course) == ["hw1.ipynb"]


def test_a_data_file_is_vetted_released_and_there_at_grading(empty_course, braking):
    assert "these files with it: cars.csv." in command("vet", "braking", "--draws", 2)
    assert "cars.csv, hw1.ipynb" in command("assign", "hw1", "braking")
    shutil.rmtree(braking)
    assignment = empty_course.assignment("hw1")
    answers = {
        "ada": "mean = cars.distance.sum() / 3\nfar = 30 * k",
        "bo": "mean = 20\nfar = 20 * k",  # the median, and followed through
    }
    for student, answer in answers.items():
        hand_in(assignment, student, worked(assignment, answers={"stop": answer}))
    command("grade", "hw1", "--jobs", 1)
    assert marks(empty_course) == {"ada": 2, "bo": 1}
    command("amend", "hw1", "stop", "--accept", "mean=21")
    assert marks(empty_course) == {"ada": 2, "bo": 1}


def test_keys_are_not_taken_from_data_that_students_never_had(braking):
    command("assign", "hw1", "braking")
    (braking / "cars.csv").write_text("distance\n1\n2\n6\n")
    with pytest.raises(InputError, match=r"cars\.csv differs"):
        command("amend", "hw1", "stop", "--rekey")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ('"{folder}/cars.csv"', "students do not have"),
        ('"lessons/braking/cars.csv"', "FileNotFoundError"),
        ('"cars" + ".csv"', "students would not get"),
    ],
)
def test_a_data_file_that_students_would_lack_is_a_fault(braking, path, cause):
    code = BRAKING.replace('"cars.csv"', path.format(folder=braking.as_posix()))
    (braking / "exercises.py").write_text(code)
    with pytest.raises(InputError, match=cause):
        command("assign", "hw1", "braking")


def test_a_private_lesson_can_be_practised_away_from_the_course(braking, tmp_path):
    from nbclient import NotebookClient

    command("practice", "braking", "-o", tmp_path / "student")
    shutil.rmtree(braking)
    assert not [*(tmp_path / "student").rglob("s.csv")]
    notebook = nbformat.read(tmp_path / "student/braking.ipynb", 4)
    answer = next(each for each in notebook.cells if each.id == "stop-answer")
    answer.source = answer.source.replace("mean = ...", "mean = 30").replace(
        "far = ...", "far = 60"
    )
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "student"}}).execute()
    assert "Correct" in json.dumps([answer.outputs, notebook.metadata])


@pytest.mark.parametrize("how", ["init --from", "copy"])
def test_a_new_term_gets_new_numbers(course, tmp_path, monkeypatch, how):
    monkeypatch.setattr(assigning, "new_salt", REAL_SALT)
    command("assign", "hw2", "t-number", "t-numbers=2", "t-follow", "t-range")
    old, new = course.assignment("hw2"), tmp_path / "next-year"
    if how == "copy":
        monkeypatch.chdir(shutil.copytree(course.root, new))
        command("assign", "hw2", "t-number", "t-numbers=2", "t-follow", "t-range", "--replace")
    else:
        hand_in(old, "ada", worked(old))
        command("init", new, "--from", ".")
        assert Course(new).course_id != course.course_id
    again = Course(new).assignment("hw2")
    assert [(i.slug, i.points) for i in again.items] == [(i.slug, i.points) for i in old.items]
    assert [i.bank[0].setup for i in again.items] != [i.bank[0].setup for i in old.items]
    assert (Course(new).assigned, Course(new).submitters("hw2")) == (["hw1", "hw2"], [])


def test_printed_versions_differ_and_the_first_is_the_released_one(course):
    command("assign", "quiz", "t-number", "t-follow")
    command("print", "quiz", "--versions", 2)
    first, second = (Path(f"printed/quiz/paper-{v}.html").read_text("utf-8") for v in "AB")
    a = course.assignment("quiz").items[0].bank[0].setup.removeprefix("a = ")
    assert f"{a} squared" in first
    assert f"{a} squared" not in second


def test_colab_notebooks_install_polytutor(empty_course):
    for version in ("v0", "v1"):
        command("init", ".", "--colab", f"https://example.org/{version}.whl")
    command("assign", "hw1", "t-number")
    for path in ("colab/02_effects.ipynb", "release/hw1/hw1.ipynb"):
        assert "https://example.org/v1.whl" in Path(path).read_text("utf-8")
    assignment = Course.find().assignment("hw1")
    hand_in(assignment, "ada", worked(assignment))
    command("grade", "hw1", "--jobs", 1)
    assert marks(empty_course) == {"ada": 2}
