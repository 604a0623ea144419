import json
import re
import shutil
from datetime import UTC, datetime

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor.editions.personal import unpack
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.assigning.selection import choose, share_out
from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.database import due_date
from tests.autograder.helpers import (
    SEED,
    cell,
    command,
    edit_lesson,
    hand_in,
    make_course,
    nbgrader_gradebook,
    questions_for,
    worked,
)

DUE = "2027-03-05 23:59 America/New_York"


def files(course):
    paths = [path for path in course.root.rglob("*") if path.is_file() and path.suffix != ".db"]
    return {path.relative_to(course.root): path.read_bytes() for path in paths}


def gradebook_points(course):
    with nbgrader_gradebook(course) as gradebook:
        return {each.name: each.max_score for each in gradebook.assignments}


@pytest.mark.parametrize(("fixture", "name"), [("course", "hw1"), ("personal_course", "own")])
def test_release_holds_no_secret_even_when_unpacked(request, fixture, name):
    course = request.getfixturevalue(fixture)
    (path,) = course.release(name).rglob("*")
    nbformat.validate(nbformat.read(path, 4))
    text = path.read_text(encoding="utf-8")
    (packed,) = re.findall(r"[A-Za-z0-9+/=]{100,}", text)
    text += json.dumps(unpack(packed))
    secrets = [SEED, "SECRET", "HIDDEN", "SOLUTION", "I(x^2)"]
    for question in (q for item in course.assignment(name).items for q in item.bank):
        secrets += [mistake.name for part in question.parts for mistake in part.mistakes]
        secrets += [part.code for part in question.parts if not part.stub.endswith('"A"')]
        secrets += [question.parts[0].key.text] if question.slug == "t-numbers" else []
    assert [secret for secret in secrets if secret in text] == []
    assert path.stat().st_size < 40_000


def test_same_seed_name_and_salt_give_the_same_files(course, tmp_path):
    again = files(make_course(tmp_path / "elsewhere/course", "hw1"))
    assert again == files(course)


def test_numbers_differ_between_assignments(course):
    other, _ = assign(course, "hw2", ["t-number"])
    assert other.items[0].bank[0].setup != course.assignment("hw1").items[0].bank[0].setup


def test_lessons_and_exercises_can_be_named_many_ways(empty_course):
    def slugs(*names):
        return [each.exercise.slug for each in choose(empty_course, names)]

    assert slugs("EFFECTS") == slugs("2") == slugs("effects", "effects/one-unit-change")
    assert slugs("02_effects.ipynb") == slugs("effects")
    assert slugs("one-unit-change,T-Plot") == ["one-unit-change", "t-plot"]
    assert slugs("./lessons/kinds/") == slugs("Kinds")


def test_points_reach_the_gradebook(course):
    printed = command("assign", "a", "t-number=3", "t-follow", "t-written=0.5")
    command("assign", "b", "t-number", "t-range", "--points", 100)
    assert "out of 6.5" in printed
    assert gradebook_points(course) == {"hw1": 14, "a": 6.5, "b": 100}


@given(st.integers(1, 1000), st.lists(st.integers(1, 5), min_size=1, max_size=90))
def test_shares_add_up_exactly_and_stay_in_proportion(total, weights):
    shares = share_out(total, weights)
    assert sum(shares) == total
    for share, weight in zip(shares, weights, strict=True):
        assert share > 0
        assert share == pytest.approx(total * weight / sum(weights), abs=0.25)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up", "kinds"], "cannot name an assignment"),
        (["a\\b", "kinds"], "cannot name an assignment"),
        (["hw*", "kinds"], "cannot name an assignment"),
        (["HW1", "kinds"], "has hw1 already"),
        (["hw2"], "Say what to assign"),
        (["hw2", "efects"], "Did you mean effects"),
        (["hw2", "kinds/zzz"], "There are: t-number"),
        (["hw2", "99"], "no lesson"),
        (["hw2", "t-number=0"], "Points must be"),
        (["hw2", "t-number=nan"], "Points must be"),
        (["hw2", "t-number", "--late", "10"], "needs a deadline"),
        (["hw2", "t-number", "--late", "200", "--due", DUE], "0 to 100"),
        (["hw2", "t-number", "--due", "03/04/2027 23:59 UTC"], "could be the month"),
        (["hw1", "t-number"], "--replace"),
        (["hw1", "kinds", "--personal"], "--replace"),
    ],
)
def test_a_refusal_changes_nothing(course, arguments, cause):
    before = files(course)
    with pytest.raises(ValueError, match=cause):
        command("assign", *arguments)
    assert (files(course), gradebook_points(course)) == (before, {"hw1": 14})


def test_asking_again_changes_only_the_deadline_though_the_lesson_was_edited(course):
    edit_lesson(course, "over 4", "over four")
    before = files(course)
    assert "unchanged" in command("assign", "hw1", "kinds")
    assert "2027-03-06 04:59 UTC" in command("assign", "hw1", "--due", DUE)
    assert "Due Friday 5 March" in command("assign", "hw1", "kinds")
    frozen = course.frozen("hw1").relative_to(course.root)
    zoned = before[frozen].replace(b'"zone": ""', b'"zone": "America/New_York"')
    assert files(course) == before | {frozen: zoned}
    assert due_date(course, "hw1") == datetime(2027, 3, 6, 4, 59, tzinfo=UTC)


def test_marks_need_no_lesson_once_assigned(course):
    shutil.rmtree(course.lessons)
    question = questions_for(course.assignment("hw1"), "")[0]
    a = int(question.setup.removeprefix("a = "))
    assert question.mark(question.capture({"t_square": f"{a * a}/4"})).score == 2


def test_replacing_keeps_the_old_source_side_files_and_terms(course):
    command("assign", "hw1", "--due", DUE, "--late", "10%")
    command("extend", "hw1", "ada", "--days", 2, "--new")
    (course.source("hw1") / "data.csv").write_text("x")
    old = (course.source("hw1") / "hw1.ipynb").read_bytes()
    command("assign", "hw1", "t-range", "--replace")
    assert (course.root / "replaced/hw1-1.ipynb").read_bytes() == old
    assert (course.release("hw1") / "data.csv").exists()
    assert (gradebook_points(course), course.assignment("hw1").late_percent) == ({"hw1": 1}, 10)
    assignment = course.assignment("hw1")
    hand_in(assignment, "ada", worked(assignment), "2027-03-08 04:59:00 UTC")
    command("grade", "hw1")
    with nbgrader_gradebook(course) as gradebook:
        assert gradebook.find_submission("hw1", "ada").duedate == datetime(2027, 3, 8, 4, 59)


def test_nothing_is_replaced_once_handed_in_or_marked(course):
    assignment = course.assignment("hw1")
    hand_in(assignment, "ada", worked(assignment))
    with pytest.raises(ValueError, match="have handed in"):
        command("assign", "hw1", "t-range", "--replace")
    shutil.rmtree(course.root / "submitted")
    with nbgrader_gradebook(course) as gradebook, gradebook.db.no_autoflush:
        gradebook.add_student("ada")
        gradebook.add_submission("hw1", "ada").notebooks[0].grades[0].manual_score = 1
        gradebook.db.commit()
    with pytest.raises(ValueError, match="have handed in"):
        command("assign", "hw1", "t-range", "--replace")


def test_a_run_killed_before_its_keys_were_frozen_can_be_made_again(course):
    course.frozen("hw1").unlink()
    with pytest.raises(ValueError, match="--replace"):
        command("assign", "hw1", "t-range")
    command("assign", "hw1", "t-range", "--replace")
    assert gradebook_points(course) == {"hw1": 1}


def test_somebody_elses_assignment_is_left_alone(course):
    course.source("ps1").mkdir()
    nbformat.write(nbformat.v4.new_notebook(), course.source("ps1") / "problem1.ipynb")
    with pytest.raises(ValueError, match="did not make"):
        command("assign", "ps1", "t-range", "--replace")


@pytest.mark.parametrize("name", ["hw1", "hw2"])
def test_a_failure_inside_nbgrader_leaves_nothing_half_made(course, name):
    edit_lesson(course, "the range of", "the BEGIN MARK SCHEME of")
    before = files(course)
    with pytest.raises(ValueError, match=r"could not release.*mark scheme"):
        command("assign", name, "t-range", "--replace")
    assert (files(course), gradebook_points(course)) == (before, {"hw1": 14})
    assert not course.source("hw2").exists()


def edit_notebook(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def replacing(cell_id, pattern, new):
    def change(notebook):
        cell(notebook, cell_id).source = re.sub(pattern, new, cell(notebook, cell_id).source)

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (replacing("t-number-prompt", "over 4", "over 5"), "numbers in the cell t-number-prompt"),
        (replacing("t-range-prompt", "from -", "from "), "numbers in the cell t-range-prompt"),
        (replacing("t-number-givens", r"\d+", "7"), "code in the cell t-number-givens"),
        (replacing("t-number-test", "paper.check", "print"), "code in the cell t-number-test"),
        (lambda notebook: notebook.cells.pop(-2), "t-written-answer is gone"),
    ],
)
@pytest.mark.parametrize("folder", ["source", "release"])
def test_an_edit_that_could_make_marks_wrong_stops_grading(course, folder, change, cause):
    edit_notebook(course.root / folder / "hw1/hw1.ipynb", change)
    with pytest.raises(ValueError, match=cause):
        Course(course.root).assignment("hw1").master  # noqa: B018


def test_prose_may_be_edited(course):
    reword = replacing("t-number-prompt", "Set", "As in lecture 3, set")
    edit_notebook(course.release("hw1") / "hw1.ipynb", reword)
    assert "lecture 3" in json.dumps(course.assignment("hw1").master)


def test_vet_passes_a_sound_lesson(empty_course):
    assert command("vet", "kinds", "--draws", 2).count("✓") == 10


@pytest.mark.parametrize(
    ("old", "new", "vet_cause", "assign_cause"),
    [
        (
            "lambda a: a * 2 / 4",
            "lambda a: a * a / 4",
            "not ready",
            "finds square-as-double correct",
        ),
        ("return a**2 / 4", "return a**2 / len(HINTS)", "not ready", "NameError"),
        ("t_powers", "t_square", "not ready", "both use the name `t_square`"),
        ("t_powers", "paper", "not ready", "notebook itself"),
        ('HINTS = ["', 'HINTS = [oops, "', r"exercises.py, line \d+: NameError", "NameError"),
        ("HINTS = [", "HINTS = [[", "SyntaxError", "SyntaxError"),
    ],
)
def test_a_faulty_lesson_fails_vet_and_assign(empty_course, old, new, vet_cause, assign_cause):
    edit_lesson(empty_course, old, new)
    with pytest.raises(ValueError, match=vet_cause):
        command("vet", "kinds", "--draws", 1)
    with pytest.raises(ValueError, match=assign_cause):
        command("assign", "hw1", "t-number", "t-numbers")


def test_one_slug_in_two_lessons_is_refused(empty_course):
    shutil.copytree(empty_course.lessons / "kinds", empty_course.lessons / "twin")
    with pytest.raises(ValueError, match="Say which: kinds/t-range or twin/t-range"):
        command("assign", "hw1", "t-range")
    with pytest.raises(ValueError, match="two exercises are called t-range"):
        command("assign", "hw1", "kinds/t-range", "twin/t-range")
