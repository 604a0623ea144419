import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from polytutor_autograder.assigning.new_course import init_course
from polytutor_autograder.course import Course
from tests.autograder.helpers import command, nbgrader


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_init_twice_changes_nothing(course):
    before = contents(course.root)
    command("init", ".")
    assert contents(course.root) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_each_course_has_its_own_private_seed(tmp_path):
    one, other = init_course(tmp_path / "one"), init_course(tmp_path / "é two")
    assert one.seed != other.seed
    assert (one.root / "secret_seed.txt").stat().st_mode & 0o777 == 0o600


def test_init_keeps_an_existing_course_and_follows_its_configuration(tmp_path):
    theirs = (
        "c.CourseDirectory.submitted_directory = 'inbox'\n"
        "c.CourseDirectory.db_url = 'sqlite:///marks.db'\n"
        "c.ClearSolutions.code_stub = {'python': 'pass'}"
    )
    (tmp_path / "nbgrader_config.py").write_text(theirs)
    (tmp_path / "inbox/ada/ps1").mkdir(parents=True)
    (tmp_path / "inbox/bo/ps2").mkdir(parents=True)
    course = init_course(tmp_path)
    assert (tmp_path / "nbgrader_config.py").read_text().startswith(theirs + "\n")
    assert course.config.ClearSolutions.code_stub == {"python": "pass"}
    assert "polytutor" in course.config.Autograde.exporter_class
    assert course.db_url == f"sqlite:///{tmp_path / 'marks.db'}"
    assert course.submitters("ps1") == ["ada"]


def test_init_refuses_a_place_where_no_course_can_work(empty_course):
    with pytest.raises(ValueError, match="is a file"):
        command("init", "polytutor.toml")
    with pytest.raises(ValueError, match="inside the course"):
        command("init", "nested")
    with pytest.raises(ValueError, match="square brackets"):
        command("init", "../stats [old]")


def test_found_from_a_subfolder_whatever_a_student_handed_in(course):
    folder = course.submitted("ada", "hw1")
    folder.mkdir(parents=True)
    (folder / "polytutor.toml").write_text("format = 1")
    assert Course.find(folder).root == course.root


def test_outside_a_course_is_one_line(tmp_path):
    main = "from polytutor_autograder.cli import main; main()"
    arguments = [sys.executable, "-c", main, "assign", "hw1", "effects"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "not inside a course" in done.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("format = 99", "Upgrade polytutor"),
        ("", "lost its format version"),
        ("format = ", "cannot be read"),
        ("format = 1\n[limits]\nseconds = 3", "unknown limit, seconds"),
        ("format = 1\n[limits]\ncell_seconds = 'long'", "positive number"),
        ("format = 1\ncell_seconds = 3", "unknown setting, cell_seconds"),
        ("format = 1\nlimits = 3", r"\[limits\]"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, settings, cause):
    (tmp_path / "polytutor.toml").write_text(settings)
    with pytest.raises(ValueError, match=cause):
        Course(tmp_path).limits  # noqa: B018


def test_a_limit_is_set_by_removing_its_comment_sign(empty_course):
    path = empty_course.root / "polytutor.toml"
    edited = path.read_text().replace("# cell_seconds = 10", "cell_seconds = 2.5")
    path.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    assert Course(empty_course.root).limits.cell_seconds == 2.5


def test_an_assignment_can_be_sent_to_a_worker(course):
    assignment = course.assignment("hw1")
    assert pickle.loads(pickle.dumps(assignment)).items == assignment.items


def test_an_unknown_assignment_lists_the_known(course):
    with pytest.raises(ValueError, match="It has: hw1"):
        course.assignment("../hw1")


def tables_in(path):
    """Each of nbgrader's tables as its columns, references and unique keys; and the revision."""
    with closing(sqlite3.connect(path)) as db:

        def rows(query, *values):
            return sorted(db.execute(query, values).fetchall())

        names = rows("SELECT name FROM sqlite_master WHERE type = 'table'")
        return rows("SELECT * FROM alembic_version"), {
            name: (
                rows("SELECT * FROM pragma_table_info(?)", name),
                rows('SELECT "table", "from", "to" FROM pragma_foreign_key_list(?)', name),
                rows(
                    "SELECT group_concat(c.name) FROM pragma_index_list(?) i,"
                    ' pragma_index_info(i.name) c WHERE i."unique" GROUP BY i.name',
                    name,
                ),
            )
            for (name,) in names
            if not name.startswith("polytutor_")
        }


def test_a_new_gradebook_is_the_one_that_nbgrader_would_make(empty_course, tmp_path):
    nbgrader(tmp_path, "db", "student", "list")
    assert tables_in(empty_course.db_path) == tables_in(tmp_path / "gradebook.db")
