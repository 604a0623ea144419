"""What one exercise earns a student, from its answer, points, amendments and manual mark."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from polytutor.checking import Verdict, Written
from polytutor.checking.question import Question
from polytutor.editions.graded import Item
from polytutor_autograder.course.amendments import waiver
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.gradebook.stored import Answer, Findings
from polytutor_autograder.gradebook.tables import Grade, HandMark

_TO_THE_STUDENT = {
    "rekey": "The key to this exercise was corrected.",
    "accept": "",
    "full-marks": "Everyone gets full marks for this exercise.",
    "drop": "This exercise was dropped, and does not count.",
}


@dataclass(frozen=True, slots=True)
class ExerciseResult:
    """One student's outcome on one exercise, or on a graded cell that the instructor added."""

    max_score: float
    grade: Grade
    comment: str = ""
    item: Item | None = field(default=None, repr=False)
    answer: Answer | None = None
    """None for an added cell, and where plain nbgrader did the marking."""
    paper_id: str = ""
    amended: str = ""
    """The kind of amendment that is in force, if any."""

    @property
    def waived(self) -> bool:
        """Whether an amendment gives everyone the same marks, whatever they answered."""
        return self.amended in ("full-marks", "drop")

    @property
    def by_hand(self) -> bool:
        """Whether a person's mark is the one that counts."""
        return self.grade.manual is not None and not self.waived

    @property
    def automatic(self) -> float | None:
        """The points that the answer earns with no person's say, or None if it needs one."""
        if self.waived:
            return self.max_score
        if self.answer is None:
            return self.grade.auto
        credit = self.answer.credit
        return None if credit is None else round(credit * self.max_score, 12)

    @property
    def score(self) -> float:
        """The points that count, with any extra credit, as nbgrader adds them up."""
        base = self.grade.manual if self.by_hand else self.automatic
        return 0.0 if base is None else base + (self.grade.extra or 0)

    @property
    def has_score(self) -> bool:
        """Whether anyone, machine or person, has marked it."""
        return self.by_hand or self.automatic is not None

    @property
    def pending(self) -> bool:
        """Whether a person has yet to mark it, or to look again at an answer that has changed."""
        return self.grade.pending and self.max_score > 0 and not self.waived

    @property
    def status(self) -> str:
        """A verdict's status, or "marked" (by a person), "full-marks" or "dropped"."""
        if self.waived:
            return "dropped" if self.amended == "drop" else "full-marks"
        if self.by_hand:
            return "marked"
        if self.answer:
            return self.answer.status
        if not self.has_score:
            return "unmarked"
        return "correct" if self.score >= self.max_score else "wrong"

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        """The key's verdict on each variable, which a person may have overruled."""
        return self.answer.verdicts if self.answer else {}

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The names of the mistakes made, each once."""
        return tuple(dict.fromkeys(v.mistake for v in self.verdicts.values() if v.mistake))

    @property
    def question(self) -> Question | None:
        """The student's own draw."""
        return self.item.question_for(self.paper_id) if self.item else None

    @property
    def hand_mark(self) -> HandMark | None:
        """What a marker's sheet last entered, unless Formgrader has changed the mark since."""
        entered, manual = self.grade.entered, self.grade.manual
        if entered is None or entered.share is None or manual is None:
            return entered if entered and (entered.share, manual) == (None, None) else None
        return entered if abs(entered.share * self.max_score - manual) < 1e-9 else None

    @property
    def checklist(self) -> list[tuple[str, float]]:
        """Each point of a written answer's checklist with the share of it earned, if ticked."""
        question, entered = self.question, self.hand_mark
        key = question.parts[0].key if question else None
        if not (entered and self.by_hand and isinstance(key, Written)):
            return []
        if len(key.checklist) != len(entered.checklist):  # rekeyed since
            return []
        return list(zip(key.checklist, entered.checklist, strict=True))

    @property
    def amendment(self) -> str:
        """What to tell the student of an amendment."""
        return _TO_THE_STUDENT.get(self.amended, "")


def dropped_cells(assignment: Assignment) -> list[str]:
    """The grade ids of the exercises that `amend --drop` has left with no points."""
    return [item.grade_id for item in assignment.items if _amended(assignment, item) == "drop"]


def exercise_results(
    assignment: Assignment,
    student: str,
    findings: Findings | None,
    points: Mapping[str, float],
    grades: Mapping[str, Grade],
    comments: Mapping[str, str],
) -> tuple[dict[str, ExerciseResult], dict[str, ExerciseResult]]:
    """A result's `exercises` and `extras`, from the student's rows by grade id."""
    answers = findings.answers if findings else {}
    if not (grades and answers) and not any(grade.given for grade in grades.values()):
        return {}, {}
    paper_id = (findings and findings.entered_id) or student
    exercises, ours = {}, set()
    for item in assignment.items:
        slug, grade_id, answer_id = item.slug, item.grade_id, item.answer_id
        ours |= {grade_id, answer_id}
        exercises[slug] = ExerciseResult(
            points.get(grade_id, 0),
            grades.get(grade_id) or Grade(),
            comments.get(answer_id, ""),
            item,
            answers.get(slug),
            paper_id,
            _amended(assignment, item),
        )
    extras = {
        cell: ExerciseResult(points.get(cell, 0), grades.get(cell, Grade()), comments.get(cell, ""))
        for cell in sorted({*points, *comments} - ours)
    }
    return exercises, extras


def _amended(assignment: Assignment, item: Item) -> str:
    history = assignment.amendments.get(item.slug)
    return (waiver(history) or history[-1]).kind if history else ""
