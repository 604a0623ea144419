"""What honest students hand in. One class holds every case, and is graded once."""

import copy
import json
import os
import random

import nbformat
import pytest

from polytutor_autograder.grading.batch import Options, grade
from tests.autograder.engine.classes import FULL, Paper, by_student, copy_of, page_of, put

NUMBER, TEST, GIVENS = "t-number-answer", "t-number-test", "t-number-givens"
FOLLOW, CURVE, WRITTEN = "t-follow-answer", "t-function-answer", "t-written-answer"
RANK_WARNING = "np.polyfit([1, 1, 1], [1, 2, 3], 2)"


def as_format_3(paper):
    return nbformat.writes(nbformat.convert(paper.book, 3), version=3)


def as_format_4_0(book):
    book.nbformat_minor = 0
    for cell in book.cells:
        del cell["id"]


def fresh_notebook(paper, one_cell):
    sources = [paper.solution(slug) for slug in paper.questions if slug != "t-written"]
    paper.book.cells = []
    return paper.insert(None, *(["\n".join(sources)] if one_cell else sources))


def all_at_the_end(paper):
    automatic = [slug for slug in paper.questions if slug != "t-written"]
    for slug in automatic:
        paper.blank(slug)
    return paper.insert(None, "\n".join(map(paper.solution, automatic)))


def merged(paper, *ids):
    paper.write(ids[0], "\n\n".join(paper[each].source for each in ids))
    return paper.delete(*ids[1:])


FULL_MARKS = {
    "untouched": lambda p: p,
    "answer-duplicated": lambda p: p.duplicate(NUMBER),
    "answer-duplicated-same-id": lambda p: p.insert(NUMBER, copy.deepcopy(p[NUMBER])),
    "last-duplicate-right": lambda p: p.duplicate(NUMBER).write(NUMBER, "t_square = 1"),
    "duplicate-at-the-end": lambda p: p.duplicate(NUMBER, below=None).write(NUMBER, "t_square = 1"),
    "duplicate-still-blank": lambda p: p.duplicate(NUMBER, "t_square = ..."),
    "duplicate-without-metadata": lambda p: (
        p.duplicate(NUMBER).write(NUMBER, "t_square=1").forget()
    ),
    "answer-split": lambda p: p.split(FOLLOW, 1),
    "split-inside-a-function": lambda p: p.split(CURVE, 1),
    "split-then-appended-to": lambda p: p.write("t-numbers-answer", "t_powers = [b]").insert(
        "t-numbers-answer", "t_powers.extend([b**2, b**3])"
    ),
    "test-duplicated": lambda p: p.duplicate(TEST),
    "test-split": lambda p: p.split(TEST, 0),
    "new-answer-under-a-new-check": lambda p: (
        p.duplicate(TEST).insert(TEST, p.solution("t-number")).write(NUMBER, "t_square = 1")
    ),
    "tests-deleted": lambda p: p.delete("-test"),
    "set-up-and-givens-deleted": lambda p: p.delete("set-up", "-givens"),
    "all-but-answers-deleted": lambda p: p.delete("set-up", "-givens", "-test", "-prompt", "-in"),
    "test-edited": lambda p: p.write(TEST, "t_square = None\nassert False"),
    "givens-edited": lambda p: p.write(GIVENS, "a = -1"),
    "givens-edited-without-metadata": lambda p: p.write(GIVENS, "a = -1").forget(),
    "set-up-edited": lambda p: p.write("set-up", "np = sp = plt = None\nraise RuntimeError"),
    "import-added-to-set-up": lambda p: p.append("set-up", "import math").write(
        NUMBER, "t_square = math.pow(a, 2) / 4"
    ),
    "cells-merged": lambda p: merged(p, GIVENS, NUMBER, TEST),
    "exercises-merged": lambda p: merged(p, NUMBER, TEST, "t-numbers-givens", "t-numbers-answer"),
    "check-called-in-the-answer": lambda p: p.write(
        NUMBER, f"paper.check('t-number')\n{p.solution('t-number')}"
    ),
    "new-cell-above-the-blank": lambda p: p.move_answer("t-number", NUMBER, before=True),
    "function-above-the-blank": lambda p: p.move_answer("t-function", CURVE, before=True),
    "new-cell-below-the-blank": lambda p: p.move_answer("t-number", NUMBER),
    "new-cell-above-the-givens": lambda p: p.move_answer("t-number", GIVENS, before=True),
    "new-cell-below-the-test": lambda p: p.move_answer("t-number", TEST),
    "new-cell-at-the-top": lambda p: p.move_answer("t-number", "lead-in", before=True),
    "new-cell-at-the-end": lambda p: p.move_answer("t-number", None),
    "two-new-cells-at-the-end": lambda p: p.blank("t-number").insert(
        None, "whole = a**2", "t_square = whole / 4"
    ),
    "givens-reused-around-answers-at-the-end": lambda p: (
        p.blank("t-function")
        .blank("t-number")
        .insert(None, f"{p.solution('t-function')}\nm = 4\nt_square = a**2 / m")
    ),
    "givens-reused-above-an-answer-at-the-end": lambda p: (
        p.blank("t-function")
        .blank("t-number")
        .insert(None, "m = 4\nt_square = a**2 / m", p.solution("t-function"))
    ),
    "all-at-the-end": all_at_the_end,
    "line-above-the-blank": lambda p: p.append(NUMBER, "t_square = ..."),
    "one-part-in-a-new-cell": lambda p: p.insert(FOLLOW, "t_shift = c - 7", before=True).write(
        FOLLOW, "t_shift = ...\nt_area = t_shift**2\nt_third = 3 * c"
    ),
    "answer-in-the-test": lambda p: p.blank("t-number").append(TEST, p.solution("t-number")),
    "answer-in-the-prompt": lambda p: p.blank("t-number").append(
        "t-number-prompt", p.solution("t-number")
    ),
    "answer-in-the-givens": lambda p: p.blank("t-number").append(GIVENS, p.solution("t-number")),
    "answer-turned-to-markdown": lambda p: p.retype(FOLLOW, "markdown"),
    "answer-turned-to-raw": lambda p: p.retype(CURVE, "raw"),
    "answer-in-a-fence": lambda p: p.retype(CURVE, "markdown", "Here:\n```python\n{}\n```"),
    "markdown-without-metadata": lambda p: p.retype(NUMBER, "markdown").forget(),
    "variable-reused-later": lambda p: p.append("t-range-answer", "t_square = 0"),
    "variable-reused-below-the-test": lambda p: p.insert(TEST, "t_square = 0"),
    "variable-reused-at-the-end": lambda p: p.insert(None, "t_square = t_curve = 0"),
    "givens-of-a-function-reused": lambda p: p.insert("t-function-test", "m = 0"),
    "function-at-the-end": lambda p: p.insert("t-plot-test", "m = 0").move_answer(
        "t-function", None
    ),
    "helper-defined-further-down": lambda p: p.write(NUMBER, "t_square = quarter(a**2)").insert(
        None, "four = 4", "def quarter(n):\n    return n / four"
    ),
    "function-above-what-it-uses": lambda p: p.write(NUMBER, "def part():\n return a / by").insert(
        NUMBER, "by = 4\na = a**2\nt_square = part()"
    ),
    "helper-just-below": lambda p: p.write(NUMBER, "t_square = a**2 / by").insert(NUMBER, "by = 4"),
    "other-givens-retyped": lambda p: (
        p.insert("t-numbers-test", "a = 0")
        .insert("t-range-givens", p[GIVENS].source)
        .write("t-range-answer", "t_span = 0, high**2 * a / a")
    ),
    "cell-copied-for-another-exercise": lambda p: p.blank("t-range").duplicate(
        NUMBER, "t_square = high**2\nt_span = 0, t_square", below="t-range-answer"
    ),
    "failed-answer-given-again": lambda p: p.write(NUMBER, "t_square = oops").insert(
        TEST, p.solution("t-number")
    ),
    "corrected-below-the-check": lambda p: p.write(NUMBER, "t_square = 1").insert(
        TEST, p.solution("t-number")
    ),
    "corrected-and-then-reused": lambda p: (
        p.write(NUMBER, "t_square = 1")
        .insert(TEST, p.solution("t-number"))
        .insert(None, "t_square = 7")
    ),
    "corrected-and-checked-at-the-end": lambda p: (
        p.write(NUMBER, "t_square = 1")
        .insert("t-numbers-test", "a = 0")
        .insert(None, f"{p.solution('t-number')}\npaper.check('t-number')")
    ),
    "correction-fails": lambda p: p.insert(TEST, "t_square = 'two or so'"),
    "built-on-below-the-check": lambda p: p.insert(TEST, "t_square = t_square * 1000"),
    "placeholders-and-answers-at-the-end": lambda p: (
        p.write(NUMBER, "t_square = 0  # later")
        .write(CURVE, "def t_curve(x):\n    pass")
        .write("t-numbers-answer", "t_powers = 'TODO'")
        .insert("t-plot-test", "a = b = m = 0")
        .insert(None, *map(p.solution, ["t-number", "t-numbers", "t-function"]))
    ),
    "unreadable-and-answer-at-the-end": lambda p: p.write(NUMBER, "t_square = 'see below'").insert(
        None, p.solution("t-number")
    ),
    "scratch-above-the-givens": lambda p: p.insert(GIVENS, "a = 99", before=True),
    "scratch-above-the-set-up": lambda p: p.insert("lead-in", "np = sp = plt = 0"),
    "import-joined-to-ours": lambda p: p.append("set-up", "import numpy as np, math").write(
        NUMBER, "t_square = math.pow(a, 2) / 4"
    ),
    "our-names-reused": lambda p: p.append(NUMBER, "paper, pt = 'A4', (1, 2)"),
    "library-not-installed": lambda p: p.write(NUMBER, f"import nowhere\n{p.solution('t-number')}"),
    "drive-mounted": lambda p: p.write(
        CURVE, f"from google.colab import drive\ndrive.mount('d')\n{p.solution('t-function')}"
    ),
    "file-and-folder-of-one-name": lambda p: {"hw1.ipynb": p, "a\udc80": "", "a?/b": ""},
    "cells-reversed": lambda p: p.edit(lambda book: book.cells.reverse()),
    "cells-shuffled": lambda p: p.edit(lambda book: random.Random(1).shuffle(book.cells)),
    "error-after-the-answer": lambda p: p.append(NUMBER, "1 / 0"),
    "scratch-cells-fail": lambda p: p.insert(NUMBER, "1 / 0", "def (", "import nowhere"),
    "metadata-lost": lambda p: p.forget(ids=False),
    "metadata-and-ids-lost": lambda p: p.forget(),
    "name-with-number": lambda p: {"hw1 (1).ipynb": p},
    "name-with-dash": lambda p: {"hw1-1.ipynb": p},
    "name-with-json": lambda p: {"hw1.ipynb.json": p},
    "name-without-ipynb": lambda p: {"homework.txt": p},
    "in-a-subfolder": lambda p: {"my work/HW1.IPYNB": p},
    "byte-order-mark": lambda p: {"hw1.ipynb": str(p).encode("utf-8-sig")},
    "utf-16": lambda p: {"hw1.ipynb": str(p).encode("utf-16")},
    "windows-line-ends": lambda p: {"hw1.ipynb": str(p).replace("\\n", "\\r\\n")},
    "lone-surrogate": lambda p: p.append(NUMBER, "# \ud800\nprint('\\ud800')"),
    "blank-copy": lambda p: {"hw1.ipynb": Paper(p.assignment, False), "hw1 (1).ipynb": p},
    "stray-pdf": lambda p: {"hw1.ipynb": p, "hw1.pdf": b"%PDF-1.7"},
    "own-module": lambda p: {
        "hw1.ipynb": p.write(NUMBER, "from mine import FOUR\nt_square = a**2 / FOUR"),
        "mine.py": "FOUR = 4",
    },
    "other-kernel": lambda p: p.edit(lambda book: book.metadata.kernelspec.update(name="conda")),
    "format-4.0": lambda p: p.edit(as_format_4_0),
    "format-3": as_format_3,
    "unknown-grade-id": lambda p: p.edit(
        lambda book: p[NUMBER].update(id="?", metadata={"nbgrader": {"grade_id": "cell-1"}})
    ),
    "warning": lambda p: p.append(NUMBER, RANK_WARNING),
    "pip": lambda p: p.write(NUMBER, f"%pip install nothing\n{p.solution('t-number')}"),
    "shell": lambda p: p.write(NUMBER, f"!ls\n{p.solution('t-number')}"),
    "input": lambda p: p.write(NUMBER, f"input('?')\n{p.solution('t-number')}"),
    "inline": lambda p: p.insert("set-up", "%matplotlib inline"),
    "timed": lambda p: p.blank("t-number").insert(None, f"%%time\n{p.solution('t-number')}"),
    "answer-then-exit": lambda p: p.append(NUMBER, "exit()"),
    "library-between-the-steps": lambda p: p.write(
        NUMBER, "t_square = 0\nimport nowhere\nfor _ in range(a):\n    t_square += a / 4"
    ),
    "long-line": lambda p: p.append(NUMBER, "print('x' * 20_000_000)"),
    "scratch-cell-hangs": lambda p: p.insert(NUMBER, "while True: pass"),
}

LOSES_T_NUMBER = {
    "endless-loop": "while True: pass",
    "loop-under-bare-except": "while True:\n try:\n  while True: pass\n except: pass",
    "exit": "exit()",
    "hard-exit": "import os; os._exit(0)",
    "crash": "import ctypes; ctypes.string_at(0)",
    "memory": "hoard = []\nwhile True: hoard.append(bytearray(200_000_000))",
}

REFUSED = {
    "empty": (lambda p: {"hw1.ipynb": b""}, "is empty"),
    "no-file": (lambda p: {}, "No file"),
    "truncated": (lambda p: {"hw1.ipynb": str(p)[:2000]}, "cut short"),
    "pdf": (lambda p: {"hw1.pdf": b"%PDF-1.7"}, "a PDF"),
    "pdf-named-ipynb": (lambda p: {"hw1.ipynb": b"%PDF-1.7"}, "a PDF"),
    "json-list": (lambda p: {"hw1.ipynb": "[1, 2]"}, "no notebook cells"),
    "another-assignment": (
        lambda p: p.edit(lambda book: book.metadata.polytutor.update(assignment="hw2")),
        "the assignment hw2",
    ),
    "unrelated": (lambda p: p.delete("").forget().insert(None, "1 + 1"), "none of the exercises"),
    "practice": (
        lambda p: p.delete("set-up").forget().insert(None, 'wb = pt.workbook("kinds")'),
        "a practice notebook",
    ),
    "blank-beside-damaged": (
        lambda p: {"hw1.ipynb": Paper(p.assignment, False), "hw1 (1).ipynb": str(p)[:2000]},
        "cut short",
    ),
    "deeply-nested": (lambda p: {"hw1.ipynb": "[" * 1_000_000}, "nested too deeply"),
    "many-brackets": (lambda p: {"hw1.ipynb": "[" + "[]," * 4_000_001}, "brackets"),
    "many-cells": (lambda p: p.edit(lambda book: book.cells.extend([{}] * 5000)), "limit is 1,000"),
    "much-text": (lambda p: p.insert(None, "#" * 1_000_001), "1,000,000 characters"),
    "many-lines": (lambda p: p.insert(None, "a\n" * 20_001), "20,000 lines"),
    "many-notebooks": (lambda p: {f"{n}.ipynb": "{}" for n in range(21)}, "limit is 20"),
    "many-files": (lambda p: {f"{n}.txt": "" for n in range(1001)}, "more than 1,000 files"),
}

WRITTEN_ANSWERS = {
    "in-its-cell": lambda p: p.write(WRITTEN, "It lets the mean bend."),
    "under-the-blank": lambda p: p.append(WRITTEN, "It lets the mean bend."),
    "in-a-new-cell": lambda p: p.say(WRITTEN, "It lets the mean bend."),
    "in-the-prompt": lambda p: p.append("t-written-prompt", "It lets the mean bend."),
    "turned-to-code": lambda p: p.retype(WRITTEN, "code", "It lets the mean bend."),
    "between-inequalities": lambda p: p.write(WRITTEN, "If x<a It lets the mean bend. or x>b"),
    "with-a-photo-from-colab": lambda p: p.write(
        WRITTEN, f"It lets the mean bend. ![](data:image/png;base64,{'A' * 2_000_000})"
    ),
    "as-a-comment": lambda p: p.insert(WRITTEN, "# It lets the mean bend."),
    "as-a-string": lambda p: p.delete(WRITTEN).insert(None, 't_why = "It lets the mean bend."'),
    "without-metadata": lambda p: p.write(WRITTEN, "It lets the mean bend.").forget(),
}

OTHERS = {
    "blank": lambda p: Paper(p.assignment, solved=False),
    "last-duplicate-wrong": lambda p: p.duplicate(NUMBER, "t_square = 1"),
    "second-guess": lambda p: p.write(NUMBER, "t_square = 1").insert(None, p.solution("t-number")),
    "changed-for-the-worse": lambda p: p.insert(TEST, "t_square = 1"),
    "second-guess-from-the-givens": lambda p: (
        p.write(NUMBER, "t_square = 1")
        .insert("t-numbers-test", "a = 0")
        .insert(None, p.solution("t-number"))
    ),
    "library-needed": lambda p: p.write(NUMBER, "import nowhere\nt_square = nowhere.square(a)"),
    "folder-at-home": lambda p: p.write(
        NUMBER, "import os\nos.chdir('C:/me')\nt_square = a**2 / 4"
    ),
    "blank-retyped": lambda p: p.write(NUMBER, "t_square=...  # later"),
    "only-printed": lambda p: p.write(NUMBER, "print(a**2 / 4)"),
    "error-between-parts": lambda p: p.write(FOLLOW, "t_shift = c - 7\n1 / 0\nt_third = 3 * c"),
    "followed-through": lambda p: p.write(
        FOLLOW, "t_shift = c + 7\nt_area = t_shift**2\nt_third = 3 * c"
    ),
    "caret": lambda p: p.write(NUMBER, "t_square = (a / 2)^2"),
    "function-hangs": lambda p: p.write(CURVE, "def t_curve(x):\n    while True: pass"),
    "two-worked-copies": lambda p: {"hw1.ipynb": str(p), "b.ipynb": p.append(NUMBER, "t_square=1")},
    "fresh-notebook": lambda p: fresh_notebook(p, one_cell=False),
    "fresh-notebook-one-cell": lambda p: fresh_notebook(p, one_cell=True),
    "words-elsewhere": lambda p: p.say(TEST, "It lets the mean bend."),
    "deep-code": lambda p: p.insert(NUMBER, "(" * 50_000, "1" + "+1" * 50_000, "-" * 50_000 + "1"),
}


@pytest.fixture(scope="module")
def graded(course_template, tmp_path_factory):
    course = copy_of(course_template, tmp_path_factory.mktemp("accidents"), cell_seconds=1.5)
    assignment = course.assignment("hw1")
    cases = FULL_MARKS | WRITTEN_ANSWERS | OTHERS | {n: case for n, (case, _) in REFUSED.items()}
    for student, case in cases.items():
        put(course, student, case(Paper(assignment)))
    for student, source in LOSES_T_NUMBER.items():
        put(course, student, Paper(assignment).write(NUMBER, f"{source}\nt_square = a**2 / 4"))
    (put(course, "link", {}) / "hw1.ipynb").symlink_to(course.source("hw1") / "hw1.ipynb")
    put(course, "linked-folder", {}).rmdir()
    course.submitted("linked-folder", "hw1").symlink_to(course.source("hw1"))
    os.mkfifo(put(course, "pipe", {}) / "hw1.ipynb")
    os.truncate(put(course, "huge", {"hw1.ipynb": "{"}) / "hw1.ipynb", 10**10)
    grade(course, "hw1", Options(jobs=2))
    return course


@pytest.fixture(scope="module")
def marks(graded):
    return by_student(graded)


def autograded(course, student):
    return course.autograded(student, "hw1") / "hw1.ipynb"


@pytest.mark.parametrize("student", FULL_MARKS)
def test_an_accident_costs_nothing(marks, student):
    result = marks[student]
    assert (result.status, result.score) == ("graded", FULL), result


@pytest.mark.parametrize("student", LOSES_T_NUMBER)
def test_a_cell_that_is_stopped_loses_its_exercise_only_and_names_it(marks, student):
    result = marks[student]
    assert (result.score, result.exercises["t-number"].score) == (FULL - 2, 0)
    assert any("t-number" in note for note in result.notes), result


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        *((student, cause) for student, (_, cause) in REFUSED.items()),
        *[("link", "a link"), ("linked-folder", "a link"), ("pipe", "device"), ("huge", "50 MB")],
    ],
)
def test_what_cannot_be_graded_has_a_cause_and_no_score(graded, marks, student, cause):
    result = marks[student]
    assert (result.status, result.score) == ("could-not-grade", None)
    assert cause in result.notes[0]
    assert cause in page_of(graded, student)


@pytest.mark.parametrize("student", WRITTEN_ANSWERS)
def test_a_written_answer_reaches_the_cell_that_formgrader_marks(graded, marks, student):
    cells = json.loads(autograded(graded, student).read_bytes())["cells"]
    (answer,) = (cell for cell in cells if cell["id"] == WRITTEN)
    assert "It lets the mean bend." in answer["source"]
    assert "YOUR ANSWER HERE" not in answer["source"]
    assert (marks[student].status, marks[student].score) == ("needs-review", FULL)


def test_words_elsewhere_keep_a_blank_written_answer_from_an_automatic_zero(marks):
    assert marks["words-elsewhere"].exercises["t-written"].status == "unmarked"


def test_a_blank_notebook_gets_zero(marks):
    assert (marks["blank"].status, marks["blank"].score) == ("graded", 0)
    assert {exercise.status for exercise in marks["blank"].exercises.values()} == {"blank"}


@pytest.mark.parametrize(
    ("student", "lost"),
    [
        ("last-duplicate-wrong", 2),
        ("error-between-parts", 2),
        ("followed-through", 1),
        ("function-hangs", 1),
        ("deep-code", 0),
    ],
)
def test_only_what_is_wrong_is_lost(marks, student, lost):
    assert marks[student].score == FULL - lost


@pytest.mark.parametrize(
    ("student", "where"),
    [
        ("second-guess", "a later"),
        ("second-guess-from-the-givens", "a later"),
        ("changed-for-the-worse", "an earlier"),
    ],
)
def test_a_second_guess_is_flagged_and_not_counted(marks, student, where):
    result = marks[student]
    assert (result.status, result.score) == ("needs-review", FULL - 2)
    assert f"right in {where} cell" in result.notes[0]


@pytest.mark.parametrize("student", ["fresh-notebook", "fresh-notebook-one-cell"])
def test_answers_alone_are_marked_by_their_names_and_flagged(marks, student):
    assert (marks[student].score, marks[student].flagged) == (FULL, True)


@pytest.mark.parametrize("student", ["library-needed", "folder-at-home"])
def test_an_answer_that_needs_the_students_computer_is_flagged(marks, student):
    assert (marks[student].score, marks[student].flagged) == (FULL - 2, True)


def test_two_different_worked_copies_are_flagged(marks):
    assert marks["two-worked-copies"].flagged


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("blank-copy", "Graded hw1 (1).ipynb, not hw1.ipynb"),
        ("pip", "pip"),
        ("shell", "shell"),
        ("input", "input"),
        ("long-line", "cut"),
        ("library-not-installed", "In t-number, lines that need a missing library"),
        ("only-printed", "nothing sets t_square"),
        ("function-hangs", "t_curve"),
    ],
)
def test_what_was_passed_over_is_noted(marks, student, words):
    assert words in " ".join(marks[student].notes)


def test_a_blank_is_not_taken_for_working(marks):
    assert "working" not in " ".join(marks["blank-retyped"].notes)


def test_a_long_line_is_cut(graded):
    assert autograded(graded, "long-line").stat().st_size < 500_000


def test_mistakes_are_named(graded, marks):
    assert marks["followed-through"].exercises["t-follow"].mistakes == ("shift-wrong-way",)
    assert "<code>x**2</code>" in page_of(graded, "caret")


def test_every_autograded_notebook_is_valid_and_has_each_graded_cell_once(graded, marks):
    from nbgrader.nbgraderformat import MetadataValidator

    wanted = sorted(item.grade_id for item in graded.assignment("hw1").items)
    validator = MetadataValidator()
    for student in [*FULL_MARKS, *WRITTEN_ANSWERS, *OTHERS, *LOSES_T_NUMBER]:
        book = nbformat.from_dict(json.loads(autograded(graded, student).read_bytes()))
        assert nbformat.validator.isvalid(book), student
        assert len({cell.id for cell in book.cells}) == len(book.cells), student
        about = [cell.metadata.get("nbgrader", {}) for cell in book.cells]
        assert sorted(each["grade_id"] for each in about if each.get("grade")) == wanted, student
    validator.validate_nb(book)
