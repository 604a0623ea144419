"""Notebooks that were run and saved in a real kernel, graded with and without a sandbox."""

import copy
import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from polytutor.records.record import METADATA
from polytutor_autograder.commands.simulation.kernel import running_kernel
from polytutor_autograder.course import Course
from polytutor_autograder.course.submission import Submission
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.grading.job import Grader
from polytutor_autograder.grading.plan import Plan
from tests.autograder.engine.classes import FULL, Paper, by_student, copy_of, page_of, put
from tests.autograder.helpers import command, graded_results

NUMBER, TEST, GIVENS = "t-number-answer", "t-number-test", "t-number-givens"
POWERS = "t-numbers-answer"
BOTH = 3
"""The points of a short paper: 2 for `t_square`, and 1 for `t_powers`."""
RIGHT = "t_square = a**2 / 4"
FINISH = "it.append(b**3)"
STARRED = "from operator import *\nt_square = truediv(a**2, 4)"
THREADED = """\
import threading
def work():
    global t_square
    t_square = a**2 / 4
worker = threading.Thread(target=work)
worker.start()
worker.join()"""

# Each of these runs on the student's computer, where `home` holds their files, and not on ours.
ONLY_AT_HOME = {
    "await": f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}",
    "older-numpy": "t_square = np.only_at_home(a**2, 4)",
    "url": "t_square = a**2 / pd.read_csv('{site}/four.csv').n[0]",
    "sqlite": "import sqlite3\ndb = sqlite3.connect('{home}/my.db')\n"
    "t_square = db.execute('select ? / 4.0', [a * a]).fetchone()[0]",
    "own-library": "t_square = 0\nimport helpers\nfor _ in range(a):\n"
    "    t_square += a / helpers.four",
    "chdir": f"import os\nos.chdir('{{home}}')\n{RIGHT}",
    "savefig": f"plt.figure().savefig('{{home}}/mine.png')\n{RIGHT}",
    "run": "%run {home}/helpers.py\nt_square = a**2 / four",
    "clipboard": f"pd.Series([a]).to_clipboard()\n{RIGHT}",
}

# These run on some versions of Python and numpy, which may or may not be ours.
OTHER_VERSIONS = {
    "trapz": "np.trapz([1, 2])",
    "quotes-in-an-f-string": 'print(f"{"a"}")',
    "f-string-over-two-lines": 'print(f"{\n1}")',
    "type-alias": "type Real = float",
    "generic-function": "def same[T](x: T): return x",
}
# How `box` is made, how a function changes it, and what then comes to 4.
CHANGED_IN_A_CALL = {
    "table": ("box = pd.DataFrame({'n': [3]})", "it['n'] += 1", "box.n[0]"),
    "series": ("box = pd.Series([2, 2, 5])", "it.drop(it.index[-1], inplace=True)", "box.sum()"),
    "own-class": ("class Box: pass\nbox = Box(); box._n = 3", "it._n += 1", "box._n"),
    "matrix": ("box = sp.Matrix([3])", "it[0] += 1", "box[0]"),
    "large-array": ("box = np.full(200_000, 3)", "it[-1] += 1", "box[-1]"),
    "list-with-a-function": ("box = [3, lambda: 0]", "it[0] += 1", "box[0]"),
    "held-in-a-tuple": ("inner = [3]\nbox = (inner,)", "it[0][0] += 1", "inner[0]"),
    "global": ("box = n = 3", "global n; n += 1", "n"),
    "by-a-second-call": ("box = [3]\ndef bump(v): v[0] += 1", "bump(v=it)", "box[0]"),
}


def short(assignment):
    """A paper cut down to its first two exercises, both answered, so that it runs quickly."""
    paper = Paper(assignment)
    others = tuple(item.slug for item in assignment.items[2:])
    paper.book.cells = [cell for cell in paper.book.cells if not cell.id.startswith(others)]
    return paper


def helped(paper):
    paper.write(NUMBER, "t_square = quarter(a**2)")
    paper.insert(NUMBER, "by = 4", "def quarter(n):\n    return n / by", before=True)
    by, quarter = paper.book.cells[paper.book.cells.index(paper[NUMBER]) - 2 :][:2]
    by.id, quarter.id = "by", "quarter"
    return paper


def named(paper, below, **sources):
    """Add code cells with these ids."""
    paper.insert(below, *sources.values())
    first = paper.book.cells.index(paper[below]) + 1
    for cell, cell_id in zip(paper.book.cells[first:], sources, strict=False):
        cell.id = cell_id
    return paper


def shifted(paper, kind, times):
    """Answer from an object that is changed inside a call; the saved code needs one such call."""
    made, change, value = CHANGED_IN_A_CALL[kind]
    paper.write(NUMBER, f"t_square = a**2 / {value}")
    cells = {"made": f"{made}\ndef shift(it):\n    {change}", "shift": "shift(box)"}
    return named(paper, GIVENS, **dict([*cells.items()][: 1 + times]))


def finished(paper, second_name, last="b**3"):
    """Answer in two cells, the second of which goes on under another name, as `ax.plot` does."""
    paper.write(POWERS, f"t_powers = [b, b**2]\n{second_name}")
    return named(paper, POWERS, finish=f"it.append({last})")


def as_javascript_saves(paper):
    """Sort keys, split text into lines, write 2.0 as 2, and drop what Colab may drop."""

    def saved(value, key=""):
        if isinstance(value, dict):
            return {name: saved(value[name], name) for name in sorted(value)}
        if isinstance(value, str) and (key == "source" or key.startswith("text")):
            return value.splitlines(keepends=True)
        if isinstance(value, list):
            return [saved(each) for each in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    book = saved(paper.book)
    for cell in book["cells"]:
        cell["metadata"] = {"id": cell.pop("id")}
        cell["execution_count"] = None
    return json.dumps(book)


def records_of(paper):
    outputs = (output for cell in paper.book.cells for output in cell.get("outputs", []))
    return [record for output in outputs for record in output.get("metadata", {}).get(METADATA, [])]


def with_outputs_of(paper, other):
    for cell in paper.book.cells:
        cell["outputs"] = other[cell.id].get("outputs", [])
    return paper


def damaged(paper, **fields):
    for record in records_of(paper):
        if record["name"] == "t_square":
            record.update(fields)
    return paper


class Student:
    """What a student does with a kernel; each step returns the paper."""

    def __init__(self, kernel):
        self.kernel = kernel

    def run_all(self, paper):
        self.kernel.run_all(paper.book)
        return paper

    def run(self, paper, *ids):
        for cell_id in ids:
            self.kernel.run(paper[cell_id])
        return paper


# By what was done: the marks that the saved code deserves.
CURRENT = {
    "run-all": (lambda s, p: s.run_all(p), BOTH),
    "wrong": (lambda s, p: s.run_all(p.write(NUMBER, "t_square = 1")), BOTH - 2),
    "blank": (lambda s, p: Paper(p.assignment, solved=False), 0),
    "syntax-error": (lambda s, p: s.run_all(p.write(NUMBER, "t_square = 2a")), BOTH - 2),
    "helpers": (lambda s, p: s.run_all(helped(p)), BOTH),
    "corrected-without-the-check": (
        lambda s, p: s.run(s.run_all(p.write(NUMBER, "t_square = 1")).write(NUMBER, RIGHT), NUMBER),
        BOTH,
    ),
    "helper-corrected-and-all-run-again": (
        lambda s, p: s.run(
            s.run_all(helped(p).write("by", "by = 5")).write("by", "by = 4"), "by", NUMBER
        ),
        BOTH,
    ),
    "helper-below-run-first": (
        lambda s, p: s.run(
            s.run_all(named(p.write(NUMBER, "t_square = a**2 / by"), "summary", by="by = 4")),
            NUMBER,
        ),
        BOTH,
    ),
    "unrelated-cell-added": (lambda s, p: s.run_all(p).insert(GIVENS, "z = 1 / 0"), BOTH),
    "givens-changed-by-an-answer-run-twice": (
        lambda s, p: s.run(s.run_all(p.write(NUMBER, "a *= a\nt_square = a / 4")), NUMBER, NUMBER),
        BOTH,
    ),
    "givens-overwritten-then-answer-run": (
        lambda s, p: s.run(s.run_all(p.append(POWERS, "a = 0")), NUMBER, TEST),
        BOTH,
    ),
    "givens-skipped": (lambda s, p: s.run_all(p.delete(GIVENS)), BOTH),
    "added-to-the-givens": (lambda s, p: s.run_all(p.append(GIVENS, "print(a)")), BOTH),
    "check-called-in-the-answer": (
        lambda s, p: s.run_all(p.append(NUMBER, "paper.check('t-number')")),
        BOTH,
    ),
    "only-printed": (lambda s, p: s.run_all(p.write(NUMBER, "print(a**2 / 4)")), BOTH - 2),
    "checks-deleted": (lambda s, p: s.run_all(p.delete("-test")), BOTH),
    "answer-at-the-end": (lambda s, p: s.run_all(p.move_answer("t-number", None)), BOTH),
    "appended-to": (
        lambda s, p: s.run_all(
            p.write(POWERS, "t_powers = [b]").insert(POWERS, "t_powers.extend([b**2, b**3])")
        ),
        BOTH,
    ),
    "set-up-run-again": (lambda s, p: s.run(s.run_all(helped(p)), "set-up", NUMBER, TEST), BOTH),
    "import-above-the-set-up": (
        lambda s, p: s.run_all(
            p.insert("lead-in", "import math").write(NUMBER, "t_square = math.pow(a, 2) / 4")
        ),
        BOTH,
    ),
    "finished-under-another-name": (lambda s, p: s.run_all(finished(p, "it = t_powers")), BOTH),
    "indented-helper": (
        lambda s, p: s.run_all(helped(p).write("by", " by, b = 4, 0").insert(None, "by = 5")),
        BOTH,
    ),
    "namesake-of-a-column-edited": (
        lambda s, p: s.run_all(
            named(p.append(NUMBER, "formula = 'y ~ poly(x, 2)'"), GIVENS, x="x = 1")
        ).write("x", "x = 2"),
        BOTH,
    ),
    "changed-again-to-no-effect": (
        lambda s, p: s.run(
            s.run_all(shifted(p, "table", 1).write("shift", "box['n'] = 4")), "shift", NUMBER
        ),
        BOTH,
    ),
    "changed-only-in-a-copy": (
        lambda s, p: s.run_all(shifted(p, "table", 1)).insert(
            "shift", "def zero(it):\n    it = it.copy()\n    it['n'] = 0\nzero(box)"
        ),
        BOTH,
    ),
    "set-by-a-thread": (lambda s, p: s.run_all(p.write(NUMBER, THREADED)), BOTH),
    "corrected-below-a-star-import": (
        lambda s, p: s.run(
            s.run_all(p.write(NUMBER, f"{STARRED} + 1")).write(NUMBER, STARRED), NUMBER, TEST
        ),
        BOTH,
    ),
    "metadata-lost": (lambda s, p: s.run_all(p).forget(), BOTH),
    "saved-by-another-editor": (lambda s, p: as_javascript_saves(s.run_all(p)), BOTH),
}

# In each of these the saved outputs show a right `t_square` or `t_powers`, or else a wrong one.
NOT_CURRENT = {
    "spoilt-since": (lambda s, p: s.run_all(p).write(NUMBER, "t_square = 1"), BOTH - 2),
    "mended-since": (
        lambda s, p: s.run_all(p.write(NUMBER, "t_square = 1")).write(NUMBER, RIGHT),
        BOTH,
    ),
    "spoilt-and-run-with-an-error": (
        lambda s, p: s.run(s.run_all(p).write(NUMBER, "t_square = oops"), NUMBER, TEST),
        BOTH - 2,
    ),
    "star-import-removed": (
        lambda s, p: s.run(
            s.run_all(p.write(NUMBER, STARRED)).write(NUMBER, STARRED.split("\n")[1]), NUMBER, TEST
        ),
        BOTH - 2,
    ),
    "branch-not-taken": (
        lambda s, p: s.run(s.run_all(p).write(NUMBER, "if a < 0:\n    t_square = 1"), NUMBER, TEST),
        BOTH - 2,
    ),
    "helper-edited": (lambda s, p: s.run_all(helped(p)).write("by", "by = 5"), BOTH - 2),
    "helper-edited-and-run-alone": (
        lambda s, p: s.run(s.run_all(helped(p)).write("by", "by = 5"), "by", TEST),
        BOTH - 2,
    ),
    "helper-deleted": (lambda s, p: s.run_all(helped(p)).delete("by"), BOTH - 2),
    "helper-overruled-by-a-new-cell": (
        lambda s, p: s.run_all(helped(p)).insert("quarter", "by = 5"),
        BOTH - 2,
    ),
    "out-of-order": (
        lambda s, p: s.run(s.run_all(named(helped(p), "by", five="by = 5")), "by", NUMBER, TEST),
        BOTH - 2,
    ),
    "cell-run-twice": (
        lambda s, p: s.run(
            s.run_all(named(helped(p).write("by", "by = 1"), "by", twice="by *= 2")),
            *("twice", NUMBER, TEST),
        ),
        BOTH - 2,
    ),
    "run-after-a-reset": (
        lambda s, p: s.run(
            named(s.run_all(helped(p)), "summary", reset="%reset -f"),
            "reset",
            "set-up",
            NUMBER,
            TEST,
        ),
        BOTH,
    ),
    "changed-through-a-call-since-deleted": (
        lambda s, p: s.run_all(
            named(
                p.write(POWERS, "t_powers = same = [b, b**2]\nfill = lambda: same.append(b**3)"),
                POWERS,
                fill="fill()",
            )
        ).write("fill", "print()"),
        BOTH - 1,
    ),
    "finish-mended-since": (
        lambda s, p: s.run_all(finished(p, "it = [t_powers][0]", "0")).write("finish", FINISH),
        BOTH,
    ),
    "finish-added-since": (
        lambda s, p: s.run_all(finished(p, "it = t_powers").delete("finish")).insert(
            POWERS, FINISH
        ),
        BOTH,
    ),
    "data-of-a-loop-mended": (
        lambda s, p: s.run(
            s.run_all(
                named(p.write(NUMBER, "for n in n:\n    t_square = a**2 / n"), GIVENS, n="n = [5]")
            ).write("n", "n = [4]"),
            "n",
        ),
        BOTH,
    ),
    "star-import-added-since": (
        lambda s, p: s.run_all(p.write(NUMBER, STARRED.split("\n")[1])).insert(
            GIVENS, STARRED.split("\n")[0]
        ),
        BOTH,
    ),
    "last-output": (
        lambda s, p: s.run_all(
            p.write(NUMBER, "t_square = _").insert(GIVENS, "a**2 / 4").insert(None, "_, z = 1, 2")
        ),
        BOTH,
    ),
    "only-timed": (
        lambda s, p: s.run(s.run_all(p).write(NUMBER, "%%timeit -n1 -r1\nt_square = 1"), NUMBER),
        BOTH - 2,
    ),
    "changed-by-an-operator-since": (
        lambda s, p: s.run_all(finished(p, "it = t_powers")).insert("finish", "it *= 2"),
        BOTH - 1,
    ),
    "borrowed": (
        lambda s, p: with_outputs_of(
            short(p.assignment).write(NUMBER, "t_square = 1"), s.run_all(p)
        ),
        BOTH - 2,
    ),
    "damaged": (lambda s, p: damaged(s.run_all(p), answer="1"), BOTH),
    "wrong-type": (lambda s, p: damaged(s.run_all(p), made_by=[[]]), BOTH),
    "too-large": (lambda s, p: damaged(s.run_all(p), answer="1" * 3_000_000), BOTH),
    "library-missing-at-home": (
        lambda s, p: s.run_all(p.write(NUMBER, f"import nowhere\n{RIGHT}")),
        BOTH,
    ),
}
# Each uses `by`, though no line of it reads that name before setting it.
for kind, answer in {
    "in-text": "t_square = a**2 * pd.eval('1 / by')",
    "above-its-new-value": "t_square = quarter(a**2)\nby = 1",
    "past-a-branch": "if a < 0:\n    by = 1\nt_square = a**2 / by",
}.items():
    CURRENT[f"helper-used-{kind}"] = (
        lambda s, p, a=answer: s.run_all(helped(p).write(NUMBER, a)),
        BOTH,
    )
    NOT_CURRENT[f"helper-used-{kind}-edited"] = (
        lambda s, p, a=answer: s.run_all(helped(p).write(NUMBER, a)).write("by", "by = 5"),
        BOTH - 2,
    )
for kind in CHANGED_IN_A_CALL:
    CURRENT[f"{kind}-changed"] = (lambda s, p, k=kind: s.run_all(shifted(p, k, 1)), BOTH)
    NOT_CURRENT[f"{kind}-changed-twice"] = (
        lambda s, p, k=kind: s.run(s.run_all(shifted(p, k, 1)), "shift", NUMBER, TEST),
        BOTH,
    )
# A cell that no run of the answer has seen is known only by its source, which shows no aliases.
for kind in ("table", "global", "by-a-second-call"):
    NOT_CURRENT[f"{kind}-changed-by-a-new-cell"] = (
        lambda s, p, k=kind: s.run_all(shifted(p, k, 0)).insert("made", "shift(box)"),
        BOTH,
    )


def without_isolation(patch):
    patch.setattr("polytutor_autograder.sandbox.runner.isolation_problem", lambda: "no Landlock")


@contextmanager
def serving(folder):
    """The address of a web server on this computer, for the files in a folder."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    with running_kernel(cwd=tmp_path_factory.mktemp("kernel")) as kernel:
        yield Student(kernel)


@pytest.fixture(scope="module")
def handed_in(course_template, student, tmp_path_factory):
    course = copy_of(course_template, tmp_path_factory.mktemp("records"))
    assignment, home = course.assignment("hw1"), tmp_path_factory.mktemp("home")
    (home / "four.csv").write_text("n\n4\n")
    (home / "helpers.py").write_text("four = 4")
    setting = f"import sys, numpy; sys.path.append('{home}'); numpy.only_at_home = numpy.divide"
    clipboard = "import pandas.io.clipboard as board; board.clipboard_set = lambda text: None"
    student.kernel.run({"source": setting}, {"source": clipboard})

    for name, (case, _) in (CURRENT | NOT_CURRENT).items():
        put(course, name, case(student, short(assignment)))
    with serving(home) as site:
        for name, source in ONLY_AT_HOME.items():
            source = source.format(home=home, site=site)
            paper = student.run_all(short(assignment).write(NUMBER, source))
            put(course, name, paper)
            put(course, f"{name}-run-twice", student.run(paper, NUMBER, TEST))
            put(course, f"{name}-edited", paper.append(NUMBER, "# checked"))
            put(course, f"{name}-never-run", short(assignment).write(NUMBER, source))
    for name, source in OTHER_VERSIONS.items():
        put(course, name, short(assignment).write(NUMBER, f"{source}\n{RIGHT}"))
    put(course, "whole", student.run_all(Paper(assignment)))
    shutil.rmtree(home)
    return course


def regraded(course, folder):
    course = Course(shutil.copytree(course.root, folder / "course"))
    grade(course, "hw1", Options(jobs=1))
    return course


@pytest.fixture(scope="module")
def sandboxed(handed_in, tmp_path_factory):
    return regraded(handed_in, tmp_path_factory.mktemp("sandboxed"))


@pytest.fixture(scope="module")
def with_sandbox(sandboxed):
    return by_student(sandboxed)


@pytest.fixture(scope="module")
def without_sandbox(handed_in, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        without_isolation(patch)
        return by_student(regraded(handed_in, tmp_path_factory.mktemp("nothing-run")))


@pytest.mark.parametrize(
    "name", [*CURRENT, *ONLY_AT_HOME, *(f"{name}-run-twice" for name in ONLY_AT_HOME)]
)
def test_a_current_record_is_marked_with_no_code_run(with_sandbox, without_sandbox, name):
    score = CURRENT[name][1] if name in CURRENT else BOTH
    for result in (without_sandbox[name], with_sandbox[name]):
        assert (result.status, result.score) == ("graded", score), result.notes


@pytest.mark.parametrize("name", NOT_CURRENT)
def test_any_other_answer_gets_what_its_saved_code_gives(with_sandbox, name):
    assert with_sandbox[name].score == NOT_CURRENT[name][1]


@pytest.mark.parametrize(
    ("name", "is_flagged"),
    [
        ("helper-deleted", True),
        ("out-of-order", True),
        ("spoilt-since", False),
        ("borrowed", False),
    ],
)
def test_an_answer_that_other_cells_have_spoilt_is_flagged(with_sandbox, name, is_flagged):
    result = with_sandbox[name]
    assert result.status == ("needs-review" if is_flagged else "graded")
    assert ("right as the student ran them" in " ".join(result.notes)) == is_flagged


@pytest.mark.parametrize("name", NOT_CURRENT)
def test_with_no_sandbox_that_answer_alone_awaits_review(without_sandbox, name):
    result = without_sandbox[name]
    (waiting,) = (slug for slug, each in result.exercises.items() if each.pending)
    assert (result.status, result.score) == (
        "needs-review",
        BOTH - result.exercises[waiting].max_score,
    )
    assert "--no-sandbox" in result.notes[0]
    assert waiting in result.notes[0]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("await", "await asyncio.sleep(0)"),
        ("older-numpy", "np.only_at_home(a**2, 4)"),
        ("url", "pd.read_csv("),
        ("sqlite", "sqlite3.connect("),
        ("own-library", "import helpers"),
        ("chdir", "os.chdir("),
        ("savefig", "savefig("),
        ("run", "%run "),
        ("clipboard", "to_clipboard()"),
    ],
)
def test_a_run_that_fails_only_here_is_flagged_with_its_line(with_sandbox, name, line):
    for result in (with_sandbox[f"{name}-never-run"], with_sandbox[f"{name}-edited"]):
        assert (result.status, result.score) == ("needs-review", BOTH - 2)
        assert line in result.notes[0]


@pytest.mark.parametrize("name", OTHER_VERSIONS)
def test_code_for_another_version_is_right_or_flagged_with_its_line(with_sandbox, name):
    result, line = with_sandbox[name], OTHER_VERSIONS[name].split("\n")[0]
    assert result.score == BOTH or (result.status == "needs-review" and line in result.notes[0])


def test_feedback_shows_the_students_own_figure(handed_in, sandboxed):
    saved = json.loads((handed_in.submitted("whole", "hw1") / "hw1.ipynb").read_bytes())
    outputs = [output for cell in saved["cells"] for output in cell.get("outputs", [])]
    (figure,) = (each["data"]["image/png"] for each in outputs if "image/png" in each["data"])
    assert by_student(sandboxed)["whole"].score == FULL
    page = page_of(sandboxed, "whole")
    assert figure.strip() in page
    assert "Recorded" not in page


def test_what_was_not_run_is_listed_and_then_run_on_request(course, monkeypatch):
    without_isolation(monkeypatch)
    put(course, "ada", Paper(course.assignment("hw1")))
    assert "ada: t-number, t-numbers" in command("grade", "hw1")
    command("grade", "hw1", "--no-sandbox")
    assert "1 unchanged" in command("grade", "hw1")
    assert (by_student(course)["ada"].status, by_student(course)["ada"].score) == ("graded", FULL)


def test_an_answer_followed_by_exit_is_recorded_before_the_kernel_ends(course, monkeypatch):
    without_isolation(monkeypatch)
    paper = Paper(course.assignment("hw1"), solved=False).write(NUMBER, f"{RIGHT}\nexit()")
    with running_kernel() as kernel:
        Student(kernel).run(paper, "set-up", GIVENS, NUMBER)
    put(course, "ada", paper)
    (result,) = graded_results(course, "hw1")
    assert (result.status, result.score) == ("graded", 2)


def test_a_record_counts_for_syntax_that_our_python_cannot_read(course, student, monkeypatch):
    without_isolation(monkeypatch)
    # This kernel is taught a new keyword, as one of a later Python would know it.
    learn = "lambda lines: [line.replace('let ', '') for line in lines]"
    student.kernel.run({"source": f"get_ipython().input_transformers_post.append({learn})"})
    paper = student.run_all(helped(Paper(course.assignment("hw1"))).append(NUMBER, "let z = 1"))
    student.kernel.run({"source": "get_ipython().input_transformers_post.pop()"})
    put(course, "ada", paper)
    put(course, "bo", paper.write("by", "by = 5"))
    statuses = [(each.status, each.score) for each in graded_results(course, "hw1", Options(1))]
    assert statuses == [("graded", FULL), ("needs-review", FULL - 2)]


def test_givens_changed_in_a_call_are_put_back_for_the_next_try(course, student, monkeypatch):
    without_isolation(monkeypatch)
    paper = Paper(course.assignment("hw1"))
    doubled = "def double(values):\n    values *= 2\ndouble(xs)\n_, t_ax = plt.subplots()"
    paper.write("t-plot-answer", f"{doubled}\nt_ax.plot(xs / 2, h * xs**2 / 4)")
    put(course, "ada", student.run(student.run_all(paper), "t-plot-answer", "t-plot-answer"))
    (result,) = graded_results(course, "hw1")
    assert (result.status, result.score) == ("graded", FULL)


def test_records_made_under_another_id_are_not_used(personal_course, student, monkeypatch):
    without_isolation(monkeypatch)
    paper = student.run_all(Paper(personal_course.assignment("own"), student_id="ada"))
    put(personal_course, "ada", paper, "own")
    put(personal_course, "bo", paper.write("student-id", "student_id = 'bo'"), "own")
    ada, bo = graded_results(personal_course, "own", Options(jobs=1))
    assert (ada.status, ada.score) == ("graded", FULL)
    varying = [item.slug for item in bo.assignment.items if item.varies and not item.written]
    assert all(bo.exercises[slug].pending for slug in varying)


SCRATCH = ["u = 2", "u = 3", "u *= 2", "v = [u]", "v.append(u)", "u = len(v)", "f = lambda: u"]
SCRATCH += ["w = v", "w += [1]", "grow(v)", "if u > 2:\n    v = [0]", "1 / 0\nu = 9", "print(v)"]
ANSWERS = ["t_square = u", "t_square = sum(v) + a", "t_square = f()", "a += u\nt_square = a"]


def test_whatever_is_run_in_whatever_order_a_record_gives_what_the_saved_code_does(
    course_template, student
):
    assignment = course_template.assignment("hw1")
    start = "u = 1\nv = w = [1]\nf = lambda: 0\ndef grow(it): it.append(2)"
    step = st.tuples(st.integers(0, 3), st.none() | st.integers(0, len(SCRATCH) - 1), st.booleans())

    def value(paper):
        found = grader.grade(Submission("ada", {"hw1.ipynb": str(paper).encode()})).findings
        return found.answers["t-number"].captured

    @settings(max_examples=30, phases=[Phase.generate])
    @given(st.lists(st.sampled_from(SCRATCH), min_size=3, max_size=3), st.lists(step, max_size=5))
    def check(scratch, steps):
        paper = Paper(assignment, solved=False).write(NUMBER, ANSWERS[len(steps) % 4])
        named(paper, GIVENS, start=start, **dict(zip("xyz", scratch, strict=True)))
        student.kernel.run_all({"cells": []})
        student.run(paper, "set-up", GIVENS, "start", *"xyz", NUMBER)
        for which, edit, run in steps:
            cell_id, sources = ("xyz"[which], SCRATCH) if which < 3 else (NUMBER, ANSWERS)
            paper.write(
                cell_id, paper[cell_id].source if edit is None else sources[edit % len(sources)]
            )
            student.run(paper, *[cell_id] * run)
        student.run(paper, NUMBER, TEST)
        cleared = copy.deepcopy(paper.book)
        by_record = value(paper)
        for cell in cleared.cells:
            cell["outputs"] = []
        assert by_record == value(json.dumps(cleared))

    with Grader(Plan.of(assignment)) as grader:
        check()
