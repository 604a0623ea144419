import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from polytutor import lessons
from polytutor.checking import vetting
from polytutor.editions.graded import Item, graded_notebook
from polytutor.editions.personal import ID_METADATA


@pytest.fixture
def item():
    exercise = next(e for e in lessons.load("effects").exercises if e.slug == "one-unit-change")
    return Item(tuple(vetting.draw(exercise, str(n)) for n in range(8)), 0.3, "effects", "")


@pytest.fixture
def run(item, monkeypatch, tmp_path):
    """Run a cell of the item's notebook, or any source, and return its value and displays."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JUPYTERHUB_USER", raising=False)
    sources = {cell["id"]: cell["source"] for cell in graded_notebook("hw", [item])["cells"]}
    shell = InteractiveShell.instance()

    def run(cell):
        with capture_output() as captured:
            result = shell.run_cell(sources.get(cell, cell))
        result.raise_error()
        return result.result, [out for out in captured.outputs if "text/markdown" in out.data]

    run("set-up")
    yield run
    InteractiveShell.clear_instance()


def test_no_numbers_are_shown_without_an_id(run, item):
    _, (shown,) = run(item.givens_id)
    assert "Enter your id first" in shown.data["text/markdown"]
    assert run("'b1' in globals()")[0] is False


def test_jupyterhub_gives_the_id_unless_one_is_typed(run, item, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_USER", "Ada")
    for typed, student_id in [("", "ada"), (" BO", "bo")]:
        run(f"student_id = {typed!r}")
        _, (shown,) = run(item.givens_id)
        assert item.question_for(student_id).prompt in shown.data["text/markdown"]
        assert shown.metadata[ID_METADATA] == student_id


def test_the_check_reads_an_answer_and_only_the_hidden_test_values_it(run, item):
    run("student-id")
    run(item.givens_id)
    run(item.answer_id)
    score, (right,) = run(item.test_id)
    assert (type(score), score) == (float, 0.3)
    answer = item.question_for("instructor").parts[0].key.text
    run("gain = 123")
    score, (wrong,) = run(item.test_id)
    assert (type(score), score) == (float, 0)
    assert wrong.data["text/markdown"] == right.data["text/markdown"].replace(answer, "123")
    run("del gain")
    assert run(item.test_id)[0] == 0
