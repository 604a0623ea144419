"""Amending an exercise after it was assigned: each way to do so, and whose marks it changes."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir
from dataclasses import dataclass, replace

from polytutor.checking import Choice, Expression, Formula, Key, vetting
from polytutor.checking.exercise import Exercise, Givens
from polytutor.checking.numeric import Numeric
from polytutor.checking.question import Part, Question, run_source
from polytutor.editions.graded import Item
from polytutor.errors import InputError
from polytutor_autograder.assigning.own_lessons import (
    authors_error,
    code_files,
    data_files,
    exercises_of,
    find_lesson,
    is_own,
    shown,
)
from polytutor_autograder.course.assignment import Amendment, Assignment
from polytutor_autograder.course.edits import numbers_in, write_key_in_source
from polytutor_autograder.gradebook.book import Gradebook
from polytutor_autograder.gradebook.entries import open_entries
from polytutor_autograder.gradebook.result import Result


@dataclass(frozen=True)
class Effect:
    """An amendment that was made or undone, and what that did to the class's marks."""

    amendment: Amendment
    full_marks: tuple[float, float]
    """Before and after."""
    students: dict[str, list[str]]
    """A line on each student whose mark went "Up" or "Down" or, by its reason, may not have."""


def amend(
    assignment: Assignment, item: Item, amendment: Amendment | None, dry_run: bool = False
) -> Effect:
    """Add an amendment to an exercise or, with None, undo its latest one."""
    course, name = assignment.course, assignment.name
    with course.lock(name), open_entries(assignment) as entries, entries.transaction(not dry_run):
        assignment = assignment.as_now_amended()
        book = Gradebook(assignment, entries, diagnose=False)
        history = assignment.amendments.get(item.slug, ())
        if amendment:
            _check(book, item, amendment)
            history = (*history, amendment)
        elif history:
            *history, amendment = history
        else:
            raise InputError(f"{item.slug} has no amendment to undo.")
        scores = {result.student: result.score for result in book.results()}
        if item.grade_id in assignment.dropped_cells:
            # The new gradebook takes these away again if the exercise stays dropped.
            entries.set_points(item.grade_id, assignment.released_points[item.grade_id])
        amended = replace(assignment, amendments={**assignment.amendments, item.slug: history})
        after = Gradebook(amended, entries, diagnose=False)
        students = _effects(item, scores, after.results())
        # Inside the transaction, so that marks never change unless the file has.
        if not dry_run:
            _write(amended, item.slug, amendment.kind == "rekey")
    return Effect(amendment, (book.terms.max_score, after.terms.max_score), students)


def _effects(
    item: Item, before: Mapping[str, float | None], after: Iterable[Result]
) -> dict[str, list[str]]:
    up, down, by_hand, totals, behind = (list[str]() for _ in range(5))
    for result in after:
        old, new, label = before[result.student] or 0, result.score or 0, result.person.label
        if new != old:
            (up if new > old else down).append(f"{label}: {old:g} to {new:g}")
        if result.exercises and result.exercises[item.slug].by_hand and not item.written:
            by_hand.append(label)
        if result.entered_total:
            totals.append(label)
        if result.exercises and result.needs_grading:
            behind.append(label)
    return {
        "Up": up,
        "Down": down,
        "Marked by hand, and that mark stays": by_hand,
        "Given a total by hand, which no exercise counts towards": totals,
        "Not up to date until `grade` has run": behind,
    }


def _write(amended: Assignment, slug: str, new_key: bool) -> None:
    """Store the amendments, and any new key in the source.

    Only an amended exercise may have a changed hidden test, so the order suits a kill in between.
    """
    if new_key and not amended.amendments[slug]:
        write_key_in_source(amended, slug)
    amended.save_amendments()
    if new_key and amended.amendments[slug]:
        write_key_in_source(amended, slug)


def _check(book: Gradebook, item: Item, amendment: Amendment) -> None:
    assignment, terms = book.assignment, book.terms
    waived_so = item.slug in assignment.waived and assignment.amended[item.slug] == amendment.kind
    accepted = amendment.kind == "accept" and amendment in assignment.amendments.get(item.slug, ())
    if waived_so or accepted:
        raise InputError(f"{item.slug} has that amendment already. --undo takes the latest back.")
    if amendment.kind == "drop" and terms.points.get(item.grade_id) == terms.max_score:
        raise InputError(f"Dropping {item.slug} would leave no points. Try --full-marks.")


def find_item(assignment: Assignment, text: str) -> Item:
    """The exercise with this slug, or with this number in the notebook."""
    wanted = text.strip().lower().rpartition("/")[2]
    for number, item in enumerate(assignment.items, start=1):
        if wanted in (item.slug.lower(), str(number)):
            return item
    slugs = [item.slug for item in assignment.items]
    close = difflib.get_close_matches(wanted, slugs, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(slugs)}."
    raise InputError(f"{assignment.name} has no exercise {text!r}. {advice}")


def accepting(item: Item, text: str) -> Amendment:
    """The amendment that accepts `ANSWER`, `VARIABLE=ANSWER`, or whatever shows a named mistake."""
    if item.written:
        raise InputError(f"{item.slug} is marked by hand, so it has no key to add an answer to.")
    # In a choice of all that apply, a mistake is one option, and no whole answer.
    parts = (part for draw in item.bank for part in draw.parts)
    whole = (part for part in parts if not (part.key.kind == "choice" and part.key.form.several))
    named = {mistake.name for part in whole for mistake in part.mistakes} - {""}
    if text in named:
        return Amendment("accept", mistake=text)
    name, _, answer = (half.strip() for half in text.partition("="))
    if name not in item.names:
        if len(item.names) > 1:
            raise InputError(
                f"{item.slug} asks for {' and '.join(item.names)}. Say which, as in: "
                f'--accept "{item.names[0]}={text}"'
            )
        name, answer = item.names[0], text
    part, *others = (draw.parts[item.names.index(name)] for draw in item.bank)
    by_name = f", or accept a mistake by its name: {', '.join(sorted(named))}" if named else ""
    if any(other.key.to_data() != part.key.to_data() for other in others):
        raise InputError(
            f"Students have different numbers for {item.slug}, so no one answer fits them all. "
            f"Correct the lesson and use --rekey{by_name}."
        )
    if not isinstance(part.key, Numeric | Expression | Formula | Choice):
        raise InputError(f"A {part.key.kind} cannot be typed here. Use --rekey{by_name}.")
    return Amendment("accept", part=name, key=_key_for(part, answer).to_data())


def _key_for(part: Part, answer: str) -> Key:
    """A key with the part's own rules of spelling and rounding, for another answer."""
    key, captured = part.key, part.key.form.capture(answer)
    verdict = key.judge_captured(captured)
    if verdict.status == "correct":
        raise InputError(f"{answer} is accepted already.")
    if (value := key.value_of(captured)) is None:
        raise InputError(
            f"{answer!r} cannot be read as a value of `{part.name}`, and is none of the mistakes "
            f"that the lesson names. {verdict.message}"
        )
    if isinstance(key, Choice):
        return Choice(value, key.options)
    if isinstance(key, Formula):
        return Formula(value, dict(key.where))
    if isinstance(key, Expression) and verdict.status == "wrong-form":
        return replace(key, expanded=False)
    other = key.with_value(value)
    if other.judge_captured(captured).status == "correct":
        return other
    if isinstance(other, Expression):
        return replace(other, expanded=False)
    raise InputError(f"{answer} is not in the form that `{part.name}` asks for. {verdict.message}")


def rekeying(assignment: Assignment, item: Item) -> Amendment:
    """The amendment that takes an exercise's keys afresh from its lesson, on the same draws."""
    bank = corrected_bank(assignment, item)
    if _parts_data(bank) == _parts_data(item.bank):
        course, lesson = assignment.course, find_lesson(assignment.course, item.lesson)
        files = " or ".join(path.name for path in code_files(lesson))
        solution = f"the solution for `{'`, `'.join(item.names)}` in {files}"
        advice = f"Correct {solution} first, in {lesson.folder}."
        if not is_own(course, lesson):
            advice = f"Copy {lesson.folder} into {course.lessons}, and there correct {solution}."
        raise InputError(f"The lesson gives {item.slug} the keys that it has already. {advice}")
    return Amendment("rekey", bank=[question.to_data() for question in bank])


def has_new_answers(assignment: Assignment, item: Item) -> bool:
    """Whether the lesson now answers the first draw otherwise than the assignment's key does."""
    try:
        (corrected,) = corrected_bank(assignment, replace(item, bank=item.bank[:1]))
    except InputError:
        return False
    pairs = zip(corrected.parts, item.bank[0].parts, strict=True)
    return not item.written and any(new.key.text != old.key.text for new, old in pairs)


def corrected_bank(assignment: Assignment, item: Item) -> tuple[Question, ...]:
    """Each draw as the lesson now answers it, in the words in which students were asked."""
    course = assignment.course
    lesson = find_lesson(course, item.lesson)
    exercise = next((each for each in exercises_of(lesson) if each.slug == item.slug), None)
    if exercise is None:
        raise InputError(f"The lesson {lesson.slug} no longer has the exercise {item.slug}.")
    for name, path in data_files(lesson, shown(item.bank)).items():
        released = course.release(assignment.name) / name
        if not released.is_file() or released.read_bytes() != path.read_bytes():
            raise InputError(f"Students worked with {released}, and {path} differs. Put it back.")
    bank = []
    with chdir(lesson.folder):
        for place, asked in enumerate(item.bank):
            posed = (exercise.pose(each) for each in _givens(assignment, item, exercise, place))
            try:
                found = next((new for new in posed if _asks_the_same(new, asked)), None)
            except Exception as error:  # The author's code may raise anything.
                raise authors_error(lesson, error) from error
            if found is None:
                raise InputError(
                    f"The lesson no longer asks what students were asked in {item.slug}: its "
                    "numbers, set-up, options, probes or variables differ. Change only the "
                    "solution, or use --accept, --full-marks or --drop."
                )
            bank.append(replace(found, title=asked.title, prompt=asked.prompt))
    return tuple(bank)


def _givens(assignment: Assignment, item: Item, exercise: Exercise, place: int) -> Iterator[Givens]:
    """The givens that may have made a draw, the likeliest first."""
    if (stored := assignment.givens.get(item.slug)) and stored[place]:
        yield run_source(f"givens = {stored[place]}")["givens"]
        return
    # Format 1 kept none. Most stand in the set-up, and the rest follow from the course's seed.
    names = run_source(item.bank[place].setup)
    yield {name: names[name] for name in exercise.givens if name in names}
    seed = f"{assignment.course.seed} {assignment.name}"
    for number in range(place, 10 * place + 10):
        yield vetting.renumber(exercise, f"{seed} {number}")[1]


def _asks_the_same(new: Question, old: Question) -> bool:
    def asked(question: Question) -> tuple[object, ...]:
        forms = [(part.name, part.key.form) for part in question.parts]
        blanks = [(name, form.kind, form.options, form.probes) for name, form in forms]
        return question.setup, numbers_in(question.prompt), blanks

    return asked(new) == asked(old)


def _parts_data(bank: tuple[Question, ...]) -> list[object]:
    return [part.to_data() for question in bank for part in question.parts]
