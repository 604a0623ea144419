"""A notebook's marks in words, the same in JupyterLab and from `polytutor check`."""

from collections.abc import Sequence

from polytutor.study.entry import Entry
from polytutor.study.feedback import card, code_span
from polytutor.study.posed import (
    Posed,
    checklist,
    checklist_text,
    model_answer,
    verdicts_text,
    working,
)


def progress_table(entries: Sequence[Entry]) -> str:
    """The marks so far, and each exercise's outcome."""
    rows, score = ["| | Exercise | Outcome | Marks |", "|:--|:--|:--|--:|"], 0.0
    for entry in entries:
        question, (outcome, earned) = entry.question, entry.outcome()
        if solved := _solved_with_new_numbers(entry.own):
            outcome += f"; solved with new numbers: {solved}"
        marks = _self_marks(entry.own) if question.written else f"{earned:g} / {question.points}"
        score += earned
        rows.append(f"| {entry.number} | {question.title} | {outcome} | {marks} |")
    return "\n".join([f"**{score:g} of {automatic_marks(entries)[1]} marks.**", "", *rows])


def _self_marks(own: Posed) -> str:
    ticks = len(own.ticked)
    return f"{ticks} / {len(checklist(own.question))} ticked" if ticks else "self-marked"


def _solved_with_new_numbers(own: Posed) -> int:
    return sum(
        history.solved
        for (slug, numbers), history in own.learner.questions.items()
        if numbers and slug == own.question.slug
    )


def automatic_marks(entries: Sequence[Entry]) -> tuple[float, int]:
    """The marks earned and on offer, leaving out written questions."""
    marked = [entry for entry in entries if not entry.question.written]
    return float(sum(e.marks.score for e in marked)), sum(e.question.points for e in marked)


def lesson_report(entries: Sequence[Entry]) -> str:
    """Each verdict, with no working since the student can try again, and the sections to reread."""
    marked = [entry for entry in entries if not entry.question.written]
    lines = [f"{_heading(entry)}\n{_verdict(entry, final=False)}" for entry in marked]
    missed = [entry.own.place.link for entry in marked if entry.marks.status != "correct"]
    if links := [f"- {link}" for link in dict.fromkeys(missed)]:
        lines.append("\n".join(["To revisit:", *links]))
    return "\n\n".join(lines)


def unfinished(entries: Sequence[Entry]) -> str:
    """Which of a paper's questions would lose marks for want of an answer that can be read."""

    def having(status: str) -> list[str]:
        return [
            e.number for e in entries if any(v.status == status for v in e.marks.verdicts.values())
        ]

    failed = [entry.number for entry in entries if entry.error]
    lists = {
        "Still to answer": [number for number in having("blank") if number not in failed],
        "Could not be read": having("unreadable"),
        "Ends in an error": failed,
    }
    found = [f"{label}: {', '.join(numbers)}." for label, numbers in lists.items() if numbers]
    return " ".join(found) or "Every question is answered."


def paper_total(entries: Sequence[Entry]) -> str:
    """A paper's marks, with those that the student gave their own written answers."""
    score, out_of = automatic_marks(entries)
    written = [entry.own for entry in entries if entry.question.written]
    if not written:
        return f"**{score:g} of {out_of} marks.**"
    ticks, points = sum(len(posed.ticked) for posed in written), written_points(entries)
    earned = score + sum(map(_marks_for_ticks, written))
    return (
        f"**{score:g} of {out_of} marks** were given automatically. You have ticked "
        f"**{ticks} of {points}** points in your written answers. "
        f"That makes {round(earned, 1):g} of {sum(e.question.points for e in entries)} in all."
    )


def _marks_for_ticks(posed: Posed) -> float:
    """Each point of a checklist has an equal share of the question's marks."""
    return sum(posed.question.points / len(checklist(posed.question)) for _ in posed.ticked)


def written_points(entries: Sequence[Entry]) -> int:
    """How many points the checklists of the written questions hold."""
    return sum(len(checklist(entry.question)) for entry in entries)


def marked_question(entry: Entry) -> str:
    """A card with the answer given, its explanation, the working and the section to reread."""
    question, status = entry.question, entry.marks.status
    lines = [_heading(entry)]
    if question.written:
        answered = status == "unmarked"
        if answered and entry.captured:
            lines.append(f"You wrote: {code_span(entry.captured[question.parts[0].name])}")
        lines.append(model_answer(question, entry.marks if answered else None))
    else:
        steps = working(question)
        if status == "correct":
            steps = f"<details><summary>Show the working</summary>\n\n{steps}\n\n</details>"
        lines += [_verdict(entry, final=True), steps]
    lines.append(f"Taught in {entry.own.place.link}")
    return card("\n\n".join(lines), "unmarked" if question.written else status)


def paper_report(entries: Sequence[Entry]) -> str:
    """The whole of a marked paper."""
    return "\n\n".join(
        f"{marked_question(entry)}\n\n{checklist_text(entry.question, entry.own.ticked)}".strip()
        for entry in entries
    )


def _heading(entry: Entry) -> str:
    question = entry.question
    marks = (
        "self-marked" if question.written else f"{float(entry.marks.score):g} of {question.points}"
    )
    number = entry.number if "." in entry.number else f"{entry.number}."
    return f"**{number} {question.title}** ({marks})"


def _verdict(entry: Entry, final: bool) -> str:
    if entry.error and entry.marks.status == "blank":
        return entry.outcome()[0]
    return verdicts_text(entry.marks.verdicts, final)
