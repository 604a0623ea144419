import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from polytutor.checking import Number, vetting
from polytutor.checking.exercise import Exercise
from polytutor.editions.graded import Item, graded_notebook
from polytutor.editions.personal import ID_METADATA

doubling = Exercise(
    "doubling", "Doubling", "Double <<x>>.", givens={"x": 3}, draw=lambda r: {"x": r.randint(3, 99)}
)
halving = Exercise(
    "halving",
    "Halving",
    "Halve <<x>>.",
    givens={"x": 500},
    draw=lambda r: {"x": r.randint(500, 999)},
)


@doubling.part(Number)
def double(x):
    """Add it to itself."""
    return 2 * x


@halving.part(Number)
def half(x):
    """Share it in two."""
    return x / 2


class Sitting:
    """A student at a paper of two exercises that both call their given `x`."""

    def __init__(self, draws, ids):
        banks = [
            [vetting.renumber(e, str(n))[0] for n in range(draws)] for e in (doubling, halving)
        ]
        self.items = [Item(tuple(bank), 0.3, "", "") for bank in banks]
        cells = graded_notebook("hw", self.items)["cells"]
        self.sources = {cell["id"]: cell["source"] for cell in cells if cell["cell_type"] == "code"}
        self.shell, self.ids = InteractiveShell.instance(), ids

    def run(self, cell, source=None):
        """Run a cell, after any edit, and return its result and the Markdown that it showed."""
        self.sources[cell] = source or self.sources[cell]
        with capture_output() as captured:
            self.last = self.shell.run_cell(self.sources[cell], cell_id=cell if self.ids else None)
        self.outputs = captured.outputs
        return "".join(each.data.get("text/markdown", "") for each in captured.outputs)

    def run_all(self):
        return [self.run(cell) for cell in list(self.sources)][-1]

    def __getitem__(self, name):
        return self.shell.user_ns[name]

    def first_x(self):
        return int(self.items[0].question_for("instructor").setup.removeprefix("x = "))


@pytest.fixture
def sit(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JUPYTERHUB_USER", raising=False)
    yield lambda draws=8, ids=False: Sitting(draws, ids)
    InteractiveShell.clear_instance()


everywhere = pytest.mark.parametrize(
    ("draws", "ids"), [(8, False), (8, True), (1, False), (1, True)]
)


def test_no_numbers_are_shown_without_an_id(sit):
    paper = sit()
    paper.run("set-up")
    assert "Enter your id first" in paper.run("doubling-givens")
    assert "x" not in paper.shell.user_ns


def test_jupyterhub_gives_the_id_unless_one_is_typed(sit, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_USER", "Ada")
    paper = sit()
    paper.run("set-up")
    for typed, student_id in [("", "ada"), (" BO", "bo")]:
        paper.run("student-id", f"student_id = {typed!r}")
        assert paper.items[0].question_for(student_id).prompt in paper.run("doubling-givens")
        assert paper.outputs[0].metadata[ID_METADATA] == student_id


def test_the_check_reads_an_answer_and_only_the_hidden_test_values_it(sit):
    paper = sit()
    paper.run_all()
    right = paper.run("doubling-test")
    assert (type(paper.last.result), paper.last.result) == (float, 0.3)
    paper.run("doubling-answer", "double = 12345")
    assert paper.run("doubling-test") == right.replace(f"`{2 * paper.first_x()}`", "`12345`")
    assert (type(paper.last.result), paper.last.result) == (float, 0)


@everywhere
def test_an_early_answer_computes_with_its_own_numbers_after_run_all(sit, draws, ids):
    paper = sit(draws, ids)
    paper.run_all()
    for _ in range(2):
        paper.run("doubling-answer", "x += x\ndouble = x")
        assert paper["double"] == 2 * paper.first_x()
    paper.run("halving-answer", "half = x / 2")
    assert paper["half"] >= 250


@pytest.mark.parametrize("draws", [1, 8])
def test_a_second_cell_of_an_answer_goes_on_from_what_the_first_made_of_the_givens(sit, draws):
    paper = sit(draws, ids=True)
    paper.run_all()
    paper.run("doubling-answer", "x += 1\ndouble = x")
    paper.run("added", "double += x")
    assert paper["double"] == 2 * (paper.first_x() + 1)


@everywhere
def test_what_was_made_of_the_givens_above_the_answer_comes_back_with_them(sit, draws, ids):
    paper = sit(draws, ids)
    paper.run_all()
    paper.run("doubling-givens")
    paper.run("working", "x = 2 * x")
    paper.run("halving-givens")
    paper.run("doubling-answer", "double = x")
    assert paper["double"] == 2 * paper.first_x()


def test_an_answer_keeps_to_the_numbers_on_show_when_the_id_is_retyped(sit):
    paper = sit()
    paper.run_all()
    paper.run("student-id", "student_id = 'bo'")
    paper.run("doubling-answer")
    assert paper["double"] == 2 * paper.first_x()
    assert "another id's numbers" in paper.run("summary")


@pytest.mark.parametrize("cell", ["doubling-givens", "doubling-test", "summary"])
def test_a_skipped_set_up_is_named(sit, cell):
    paper = sit()
    paper.run(cell)
    assert "Run the set-up cell" in str(paper.last.error_in_exec)


@everywhere
def test_the_last_cell_lists_what_is_blank_unreadable_or_out_of_date(sit, draws, ids):
    paper = sit(draws, ids)
    assert "Every answer below is ready" in paper.run_all()
    paper.sources |= {"doubling-answer": "double = ...", "halving-answer": "half = 'lots'"}
    listed = paper.run_all()
    assert "2 of 2 answers" in listed
    assert "`double`: **Not attempted" in listed
    assert "`half`: **Could not read" in listed
    paper.run("helper", "two = 2")
    paper.run("doubling-answer", "double = two * x")
    paper.run("doubling-test")
    assert f"Read as `{2 * paper.first_x()}`" in paper.run("summary")
    paper.run("helper", "two = 3")
    assert "`double`: **Out of date" in paper.run("summary")


@pytest.mark.parametrize("ids", [False, True])
def test_a_name_reused_for_the_next_exercise_disturbs_nothing(sit, ids):
    paper = sit(ids=ids)
    for cell in ("student-id", "set-up"):
        paper.run(cell)
    for slug, by, answer in [("doubling", 2, "double = by * x"), ("halving", 0.5, "half = by * x")]:
        paper.run(f"{slug}-givens")
        paper.run(f"{slug}-working", f"by = {by}")
        paper.run(f"{slug}-answer", answer)
        paper.run(f"{slug}-test")
    assert "Every answer below is ready" in paper.run("summary")
    paper.run("doubling-answer")
    assert paper["double"] == 2 * paper.first_x()
    paper.run("doubling-working", "by = 3")
    paper.run("doubling-answer")
    assert paper["double"] == 3 * paper.first_x()


def test_an_error_does_not_stop_run_all(sit):
    paper = sit()
    paper.run_all()
    paper.run("doubling-answer", "del double")
    paper.run("doubling-answer", "double = 1 / 0")
    assert paper.last.success
    paper.run("doubling-test")
    assert "Its cell ended in an error" in paper.run("summary")


def test_validate_fails_a_blank_and_passes_a_wrong_answer(sit, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    paper = sit()
    paper.sources |= {"doubling-answer": "double = ...", "halving-answer": "half = 1"}
    paper.run_all()
    paper.run("doubling-test")
    assert "double: blank or unreadable" in str(paper.last.error_in_exec)
    paper.run("halving-test")
    assert paper.last.success
