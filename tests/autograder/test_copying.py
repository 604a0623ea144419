import json

import pytest

from polytutor.checking.question import run_source
from polytutor.editions.personal import entered_id
from polytutor_autograder.commands.simulation import simulate
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.gradebook.stored import Answer, Findings
from polytutor_autograder.grading.integrity import flag_class, id_flags
from tests.autograder.helpers import questions_for


def flags(assignment, work):
    """Store each student's entered id and captured answers, and return the flags that follow."""
    graded = {}
    for student, (entered, captured) in work.items():
        answers = {item.slug: Answer("blank", 0, "") for item in assignment.items}
        answers["t-number"] = Answer("wrong", 0, "", captured_json=json.dumps(captured))
        graded[student] = Findings("", "", answers=answers, entered_id=entered), None
    with open_gradebook(assignment) as book:
        book.store(graded)
        flag_class(book)
        return {student: each.class_flags for student, each in book.findings() if each.class_flags}


def work_of(assignment, student):
    """A simulated submission's answers, found by running its cells here; plots are left out."""
    path = assignment.course.submitted(student, assignment.name) / f"{assignment.name}.ipynb"
    sources = {c["id"]: "".join(c["source"]) for c in json.loads(path.read_bytes())["cells"]}
    entered, answers = entered_id(sources.values(), []), {}
    for item in assignment.items:
        if item.slug not in ("t-plot", "t-written"):
            question = item.question_for(entered)
            answers |= question.capture(run_source(f"{question.setup}\n{sources[item.answer_id]}"))
    return entered, answers


def test_in_a_class_of_300_papers_differ_and_exactly_the_copiers_are_flagged(personal_course):
    assignment = personal_course.assignment("own")
    planted = simulate(assignment, 300, accidents=False, copiers=12)
    papers = {tuple(q.prompt for q in questions_for(assignment, each.student)) for each in planted}
    assert len(papers) == 300
    found = flags(assignment, {each.student: work_of(assignment, each.student) for each in planted})
    copiers = {each.student: each.copied_from for each in planted if each.copied_from}
    assert found.keys() == copiers.keys()
    assert len(copiers) == 12
    assert all(source in found[student][0] for student, source in copiers.items())


def test_a_class_that_shares_its_wrong_answers_with_nobodys_key_is_not_flagged(personal_course):
    assignment = personal_course.assignment("own")
    absent = questions_for(assignment, "somebody who handed in nothing")
    answers = {p.name: p.key.form.capture(p.key.text) for q in absent for p in q.parts}
    work = {f"s{number}": (f"s{number}", answers) for number in range(100)}
    assert flags(assignment, work) == {}


def test_a_missing_id_is_flagged_only_where_marks_may_have_been_lost(personal_course):
    assignment = personal_course.assignment("own")
    right = questions_for(assignment, "ada")[0].parts[0].key.value
    answers = {"ada": {"t_square": right}, "bo": {"t_square": right}, "cy": {}}
    found = flags(assignment, {student: ("", given) for student, given in answers.items()})
    assert list(found) == ["bo"]
    assert "No id was entered" in found["bo"][0]


ROSTER = [
    Person("101", "Ada", "Lovelace", {"login": "ada", "number": "4711"}, generated=True),
    Person("102", "Bo", "Li", {"email": "Bo.Li@example.org"}, generated=True),
    Person("103", "Bo", "Li", {"login": "bli2"}, generated=True),
]
STRANGERS = [Person(student, ids={"lms": student}, generated=True) for student in ("1", "2", "3")]


@pytest.mark.parametrize(
    ("people", "entered", "flagged"),
    [
        (ROSTER, {"101": "004711", "102": "bo.li", "103": "bli2@example.org"}, []),
        (ROSTER, {"101": "adalovelace", "102": "bo.li@example.org", "103": "103"}, []),
        (ROSTER, {"101": "ada", "102": "ada", "103": "bli2"}, ["102"]),
        (ROSTER, {"101": "ada", "102": "bo.li", "103": "batman"}, ["103"]),
        (ROSTER, {"101": "x1", "102": "x2", "103": "x3"}, []),
        (STRANGERS, {"1": "ada", "2": "bo", "3": "cy"}, []),
        (STRANGERS, {"1": "ada", "2": "ada", "3": "cy"}, ["1", "2"]),
    ],
)
def test_id_flags(people, entered, flagged):
    assert [student for student, _ in id_flags(entered, people)] == flagged
