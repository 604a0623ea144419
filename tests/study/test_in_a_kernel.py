"""Lessons, practice and papers as a kernel runs them, with their cells' ids and their widgets."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from polytutor import lessons
from polytutor.checking.vetting import draw, renumber
from polytutor.editions.exam import deal, exam
from polytutor.editions.files import HOME, save_new
from polytutor.editions.practice import answer_source, practice
from polytutor.study.controls import _cell_with_prompt
from polytutor.study.feedback import plain
from polytutor.study.marking import mark_notebook
from polytutor.study.places import Place
from polytutor.study.posed import Posed
from polytutor.study.practice import practice_turns
from polytutor.tutor import record
from polytutor.tutor.learner import Learner
from tests.study.kernel import Kernel
from tests.tutor.simulated import answer

EFFECTS = lessons.load("effects")
CHANGE = EFFECTS.exercises[0]


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    with Kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        yield kernel


@pytest.fixture
def kernel(shared_kernel, tmp_path):
    """The kernel with no variables and no widgets, in a new workbook folder."""
    (tmp_path / HOME).touch()
    shared_kernel.run(f"%reset -f\nimport os; os.chdir({str(tmp_path)!r})")
    shared_kernel.widgets.clear()
    return shared_kernel


def lesson_cells(**sources):
    """Lesson 2's set-up and worked answers, with some cells replaced."""
    worked = {cell["id"]: cell["source"] for cell in practice(EFFECTS, solved=True)["cells"]}
    kept = [c for c in practice(EFFECTS)["cells"] if c["id"].endswith(("-setup", "-answer"))]
    return [
        {
            "id": id_,
            "source": sources.get(
                id_.replace("-", "_"), worked[id_].replace(", remember=False", "")
            ),
        }
        for id_ in (cell["id"] for cell in kept)
    ]


def test_a_check_knows_which_numbers_it_belongs_to(kernel):
    own = lesson_cells()[1]
    wrong_own = own["source"].replace("after - before", "after")
    kernel.run_all(lesson_cells(one_unit_change_answer=wrong_own))
    offered = kernel.run('wb.again("2.1")')
    kernel.run('wb.again("2.1")')
    fresh = draw(CHANGE, re.search(r'seed="(.*)"', offered)[1])
    cell = offered.partition("new cell:")[2].replace(fresh.stub, fresh.solution).strip()
    assert kernel.run(cell).startswith("✓")
    assert "10 of 11" in kernel.run("wb.progress()")
    assert kernel.run(own["source"], own["id"]).startswith("✓")
    assert "11 of 11" in kernel.run("wb.progress()")

    # Run All, with the `again` cell gone; the last is a practice cell as version 0.1 wrote them.
    released = answer_source(renumber(CHANGE, "round 1 0")[0], solved=True)
    extra = [{"id": "new", "source": cell}, {"id": "old", "source": released}]
    shown = kernel.run_all(lesson_cells() + extra)
    assert (shown["new"][0], shown["old"][0]) == ("✓", "✓")
    kernel.run('wb.check("2.1", 99)')
    assert "11 of 11" in kernel.run("wb.progress()")


def test_an_error_in_one_answer_does_not_stop_run_all(kernel):
    broken = 'cost_slope = 0.6 - 0.1x\nwb.check("slope-at-a-score", cost_slope)'
    cells = [
        *lesson_cells(slope_at_a_score_answer=broken),
        {"id": "end", "source": "wb.progress()"},
    ]
    shown = kernel.run_all(cells)
    assert "SyntaxError" in shown["slope-at-a-score-answer"]
    assert "needs a `*`" in shown["slope-at-a-score-answer"]
    assert "10 of 11" in shown["end"]
    assert "ends in an error (SyntaxError)" in shown["end"]
    assert "Not attempted" not in shown["end"]


def test_the_buttons_help_and_ticks_are_remembered(kernel, tmp_path):
    setup, change, *_, written = lesson_cells()
    kernel.run_all([setup, change])
    kernel.press("Hint")
    kernel.press("Next hint")
    kernel.press("Solution")
    assert "Hint 2 of 2" in kernel.pages
    assert "3.35 - 3 = 0.35" in kernel.pages
    kernel.run_all([written])
    boxes = [i for i, state in kernel.widgets.items() if state["_model_name"] == "CheckboxModel"]
    kernel.set(boxes[1], value=True)
    [ticks] = Learner(tmp_path).checklists.values()
    assert list(ticks.ticked) == [EFFECTS.exercises[-1].pose().parts[0].key.checklist[1]]
    kernel.run('wb.check("turning-point", 6, ...)')
    table = kernel.run("wb.progress()")
    assert "1 / 3 ticked" in table
    assert "Right so far, with a part to go | 1 / 2" in table


def test_every_kind_of_fresh_question_can_be_answered_in_place_or_in_its_cell(kernel):
    kernel.run(
        "from polytutor.study.controls import Drill, Turn\n"
        "from polytutor.study.places import Place\n"
        "from polytutor.study.posed import Posed\n"
        "from polytutor.tutor.learner import learner_here"
    )
    kinds = {}
    for lesson in map(lessons.load, ["features", "effects", "ranges", "formulas"]):
        for question in (draw(exercise, "s") for exercise in lesson.exercises):
            kinds[tuple((p.key.kind, p.key.form.several) for p in question.parts)] = question
    for question in kinds.values():
        kernel.widgets.clear()
        posed = f"Posed.draw(learner_here(), Place.of({question.slug!r}), 's')"
        kernel.run(f"drill = Drill(iter([Turn({posed}, '')]))")
        if "Make the cell" in kernel.pages:
            assert f"&quot;# {plain(question.prompt).split()[0]} " in kernel.pages
            cell = re.findall(r"(?s)```python\n(.*?)\n```", kernel.pages)[-1]
            assert kernel.run(cell.replace(question.stub, question.solution)).startswith("✓")
        elif not question.written:
            assert "```python\nx = sp." not in kernel.pages
            enter(kernel, question)
            assert "pt-correct" in kernel.pages, question.slug


def enter(kernel, question):
    """Type or press each part's right answer."""
    choices = iter(range(len(question.parts)))
    for part in question.parts:
        if part.key.kind == "choice":
            place = next(choices)
            for letter in part.key.letters:
                toggles = [i for i, s in kernel.widgets.items() if s.get("description") == letter]
                kernel.set(toggles[place], value=True)
        else:
            kernel.set(kernel.labelled(f"{part.name} =")[-1], value=part.key.text)
    if kernel.labelled("Check"):
        kernel.press("Check")


def test_a_paper_says_nothing_until_it_is_marked_and_check_says_the_same(kernel, tmp_path):
    first, second, third = (each.question for each in deal([EFFECTS], 3, "7"))
    book = exam([EFFECTS], 3, "7")
    cells = {cell["id"]: cell for cell in book["cells"]}
    cells[f"{first.slug}-answer"]["source"] = answer_source(first, solved=True)
    wrong = next(m for m in second.parts[0].mistakes if m.key.text)
    cell = cells[f"{second.slug}-answer"]
    cell["source"] = cell["source"].replace("...", json.dumps(wrong.key.text), 1)

    shown = kernel.run_all(book["cells"])
    assert not re.search("Correct|Not yet|Working", "".join(shown.values()) + kernel.pages)
    assert not (tmp_path / record.FILE).exists()
    assert "again" not in kernel.run("wb.solution(3)")

    kernel.press("Mark my paper")
    marked = plain(kernel.pages)
    assert f"{first.points} of {first.points + second.points + third.points} marks" in marked
    assert f"2. {second.title} (0 of {second.points})" in marked
    assert plain(wrong.explanation) in marked
    assert f"02_effects.ipynb: {EFFECTS.section_of(second.slug)}" in marked
    assert Learner(tmp_path).exercises[first.slug].unaided
    assert Learner(tmp_path).exercises[second.slug].solution_seen_on

    before = (tmp_path / record.FILE).read_bytes()
    printed = mark_notebook(save_new(tmp_path / "exam.ipynb", book), 120)["feedback"]
    assert "Show the working" not in printed
    assert printed.split() == marked[marked.index("1. ") :].split()[: len(printed.split())]
    assert (tmp_path / record.FILE).read_bytes() == before

    kernel.press("Retry the 2")
    assert "Retry 1 of 2 · Question 2" in kernel.pages
    # Practice from a paper is marked at once.
    fresh = draw(next(e for e in EFFECTS.exercises if e.slug == third.slug), "s")
    assert kernel.run(answer_source(fresh, solved=True, seed="s")).startswith("✓")


def test_the_foot_of_a_paper_follows_the_answers_until_it_is_marked(kernel):
    kernel.run(
        "import polytutor as pt\n"
        "from polytutor.lessons import load\n"
        "wb = pt.exam({f'effects/{e.slug}': e.givens for e in load(2).exercises[6:8]})"
    )
    kernel.run("wb.progress()")
    assert "Still to answer: 1, 2." in kernel.pages
    kernel.run('wb.check("sign-of-the-square", B)', "sign-of-the-square-answer")
    kernel.run('wb.check("turning-point", 6, ...)')
    assert "Still to answer: 2. Ends in an error: 1." in kernel.pages
    kernel.run('wb.check("sign-of-the-square", "B"); wb.check("turning-point", 6, 3.8)')
    assert "Every question is answered." in kernel.pages
    kernel.press("Mark my paper")
    kernel.run("1 + 1")
    assert "3 of 3 marks" in kernel.pages


@pytest.mark.parametrize(
    "lines",
    [["```r", "x <- c(1, 2)", "", "range(x)", "```"], ["| x | 1 |", "|:--|--:|", "| y | 2 |"]],
    ids=["code", "table"],
)
def test_a_cell_for_practice_keeps_the_lines_of_code_and_tables_in_its_comment(lines):
    prompt = "\n".join(["Look at", "this.", "", *lines, "", "Then answer."])
    question = replace(CHANGE.pose(), prompt=prompt)
    cell = _cell_with_prompt(Posed(Learner(None), question, Place.of(CHANGE.slug), "s"))
    shown = ["x <- c(1, 2)", "", "range(x)"] if "```" in lines else ["x | 1", "y | 2"]
    comment = [line.removeprefix("# ") for line in cell.splitlines() if line.startswith("#")]
    assert comment == ["Look at this.", *shown, "Then answer."]


def test_practice_says_when_the_reviews_are_done(tmp_path):
    learner = Learner(tmp_path)
    learner.add(answer(CHANGE.slug, False, record.now() - timedelta(5)))
    turns = practice_turns(learner)
    assert next(turns).heading.endswith("1 left to review")
    learner.add(answer(CHANGE.slug, True, record.now()))
    assert "reviews are done" in next(turns).heading


def test_home_leads_through_the_placement_test_and_makes_a_case_paper(kernel, tmp_path):
    kernel.run("import polytutor as pt; pt.home()")
    kernel.press("Take the placement test")
    for number in (1, 2, 3):
        assert f"Question {number} of at most" in kernel.pages
        kernel.press("I don't know")
    assert "Start lesson 1" in kernel.pages
    assert "0 of 3 right" in kernel.pages
    assert not kernel.labelled("Finish the placement")
    kernel.press("Practice")
    assert "Question 1" in kernel.pages
    kernel.press("← Home")

    papers = [i for i, s in kernel.widgets.items() if s["_model_name"] == "DropdownModel"][-1]
    kernel.set(papers, index=3)
    kernel.press("Make this paper")
    kernel.wait_for("(case_pay_1.ipynb)")
    kernel.run_all(json.loads((tmp_path / "case_pay_1.ipynb").read_bytes())["cells"])
    kernel.press("Mark my paper")
    box = next(i for i, s in kernel.widgets.items() if s.get("_model_name") == "CheckboxModel")
    kernel.set(box, value=True)
    assert "That makes 1 of 14 in all" in kernel.pages
    assert "Written answers in case papers: 1 of 12" in kernel.run("pt.home()")
