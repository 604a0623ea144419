"""Where a student stands, in the words that the home page and `polytutor progress` share."""

from collections import Counter
from datetime import date
from typing import Any

from polytutor import lessons
from polytutor.editions.files import HOME
from polytutor.study.places import Place
from polytutor.tutor import planning, readiness
from polytutor.tutor.learner import EVIDENCE_NEEDED, Learner, Level
from polytutor.tutor.skills import SKILL_OF, SKILLS, Skill

LEVELS: dict[Level, tuple[str, str]] = {
    "new": ("○", "not started"),
    "weak": ("▽", "needing work"),
    "learning": ("◐", "under way"),
    "mastered": ("★", "mastered"),
}
DUE = "↻"
MOST_MISTAKES = 4
MOST_DUE = 6


def as_data(learner: Learner, today: date) -> dict[str, Any]:
    """The standing as JSON."""
    skills = [
        {
            "id": skill.id,
            "name": skill.name,
            "level": (standing := learner.skills[skill]).level,
            "due": standing.is_due(today),
            "review_on": standing.review_on and standing.review_on.isoformat(),
            "exercises": list(skill.exercises),
        }
        for skill in SKILLS
    ]
    exercises = [
        {
            "id": slug,
            "attempts": (seen := learner.exercises[slug]).attempts,
            "unaided": seen.unaided,
        }
        for lesson in map(lessons.load, lessons.SLUGS)
        for slug in lesson.exercise_slugs
    ]
    return {
        "skills": skills,
        "exercises": exercises,
        "next": planning.next_step(learner, today).words,
    }


def as_text(learner: Learner, today: date) -> str:
    """The whole standing as Markdown, for a reader who has no buttons."""
    step = planning.next_step(learner, today)
    place = lessons.file_name(step.lesson) if step.lesson else HOME
    opening = f"**Do this next:** {step_link(step) if step.lesson else step.words}, in {place}."
    return "\n\n".join([opening, standing_text(learner, today), readiness_text(learner, today)])


def step_link(step: planning.Step) -> str:
    """A step that leads to a lesson, as a link."""
    target = Place.of(step.exercise).address if step.exercise else lessons.file_name(step.lesson)
    return f"[{step.words}]({target})"


def standing_text(learner: Learner, today: date) -> str:
    """The skills at a glance, what is due, and the mistakes that recur."""
    sections = [_skills(learner, today), _due(learner, today), _mistakes(learner)]
    return "\n\n".join(filter(None, sections))


def _skills(learner: Learner, today: date) -> str:
    counts = Counter(learner.skills[skill].level for skill in SKILLS)
    key = " · ".join(f"{sign} {counts[level]} {words}" for level, (sign, words) in LEVELS.items())
    skipped = planning.skipped_lessons(learner)
    rows = ["| Lesson | Skills |", "|:--|:--|"]
    for number, lesson in enumerate(map(lessons.load, lessons.SLUGS), start=1):
        chips = [_chip(learner, skill, today) for skill in SKILLS if skill.lesson is lesson]
        chips = chips or [lesson.title.partition(": ")[2].capitalize()]
        if lesson.slug in skipped:
            chips.append('<span class="pt-aside">(you can skip this lesson)</span>')
        link = f"[{number}. {lesson.title.partition(':')[0]}]({lessons.file_name(lesson.slug)})"
        rows.append(f"| {link} | {' '.join(chips)} |")
    table = "\n".join(rows)
    return f'**Your skills:** {key}\n\n<div class="pt-skills">\n\n{table}\n\n</div>'


def _chip(learner: Learner, skill: Skill, today: date) -> str:
    standing = learner.skills[skill]
    sign, words = LEVELS[standing.level]
    due = f" {DUE}" if standing.is_due(today) else ""
    return (
        f'<span class="pt-skill pt-{standing.level}" title="{words}">'
        f"{sign} {skill.name}{due}</span>"
    )


def _due(learner: Learner, today: date) -> str:
    if due := planning.due_skills(learner, today):
        more = f"; and {len(due) - MOST_DUE} more" if len(due) > MOST_DUE else ""
        return f"**{DUE} Due for review:** {'; '.join(s.name for s in due[:MOST_DUE])}{more}."
    if days := [day for skill in SKILLS if (day := learner.skills[skill].review_on)]:
        wait = (min(days) - today).days
        when = "tomorrow" if wait == 1 else f"in {wait} days"
        return f"**Nothing is due.** Your next review is {when}."
    return ""


def _mistakes(learner: Learner) -> str:
    if not (recurring := planning.recurring_mistakes(learner)):
        return ""
    from polytutor.checking.mistake_names import in_words

    return "**Mistakes that keep coming back**\n\n" + "\n".join(
        f"- {in_words(name)}, in {times} questions. See {Place.of(slug).link}"
        for name, times, slug in recurring[:MOST_MISTAKES]
    )


def readiness_text(learner: Learner, today: date) -> str:
    """How ready the student is for the exam, and the evidence for saying so."""
    evidence = readiness.evidence(learner, today)
    lines = (
        f"{'✓' if each.enough else '○'} {each.subject}: "
        + (f"{each.score:g} of {each.out_of:g}" if each.out_of else "no evidence yet")
        + f' <span class="pt-aside">({each.aim})</span>'
        for each in evidence
    )
    return f"**Ready for the exam?** {readiness.verdict(evidence)}\n\n" + "  \n".join(lines)


def placement_result(learner: Learner) -> str:
    """How the placement test went, and what it lets the student skip."""
    right, skipped = sum(learner.placement.values()), planning.skipped_lessons(learner)
    numbers = [str(n) for n, slug in enumerate(lessons.SLUGS, start=1) if slug in skipped]
    advice = "The lessons will teach you all of this."
    if numbers:
        advice = f"You can skip lesson{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}."
    return f"**The placement test is over:** {right} of {len(learner.placement)} right. {advice}"


def standing_note(learner: Learner, slug: str) -> str:
    """What a right answer has done for its skill, where there is something to say."""
    if (skill := SKILL_OF.get(slug)) is None:
        return ""
    standing = learner.skills[skill]
    if standing.level == "mastered":
        return f"★ You have mastered “{skill.name}”."
    if standing.evidence >= EVIDENCE_NEEDED:
        return f"Get “{skill.name}” right on another day, and it is mastered."
    return ""


def unsaved_note(learner: Learner) -> str:
    """A warning if the last event could not be saved, or else nothing."""
    problem = learner.record.problem
    return f"Your progress could not be saved ({problem}), but you can carry on." if problem else ""
