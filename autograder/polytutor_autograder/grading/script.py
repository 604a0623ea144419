"""The steps that run a rebuilt submission, and after which of them each answer is read.

The last answer that a student gave to an exercise counts. Mostly that is the variable's value at
the check. One given elsewhere in the notebook runs once more at the end, with the exercise's own
givens in force. Which answer counts never depends on which is right, or two would be two guesses.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from polytutor.checking.question import PRELUDE
from polytutor.editions.graded import setup_source
from polytutor_autograder.grading.excerpt import excerpt
from polytutor_autograder.grading.plan import Plan, Role
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.statements import Statement, bound_in, joined, read_in, statements
from polytutor_autograder.grading.work import Block, Work


@dataclass
class Script:
    """Sources to run in order, and where to look in their results."""

    sources: list[str] = field(default_factory=list)
    shown: dict[Block, int] = field(default_factory=dict)
    """The step whose output belongs under each cell."""
    answers: dict[str, int] = field(default_factory=dict)
    """The step after which each variable holds the answer that counts."""
    given_in: dict[str, Block] = field(default_factory=dict)
    """The cell that gives that answer, if any does."""
    runners_up: dict[str, int] = field(default_factory=dict)
    """The step after which a variable that was given twice holds its other value."""
    fetched: dict[str, list[Block]] = field(default_factory=dict)
    """By exercise, the lines that answer it from elsewhere in the notebook."""

    def add(self, source: str, block: Block | None = None) -> int:
        """Append a step and return its position."""
        self.sources.append(source)
        if block:
            self.shown[block] = len(self.sources) - 1
        return len(self.sources) - 1


def write_script(plan: Plan, work: Work) -> Script:
    """The script for one submission."""
    script, code = Script(), [block for block in work.blocks if block.runs]
    binders = defaultdict(list)
    for block in code:
        for name in bound_in(block.cell.source):
            binders[name].append(block)
    checks = _run_in_order(script, plan, work, binders)

    strays, afterthoughts = defaultdict(list), {}
    working = {(b.slug, name) for b in code if b.fills for name in read_in(b.cell.source)}
    for name, slug in plan.slug_of.items():
        givers = [block for block in binders[name] if block.own]
        above = [b for b in givers if b.slug == slug and script.shown[b] < checks[slug]]
        others = [block for block in givers if block not in above]
        script.answers[name] = checks[slug]
        if above:
            script.given_in[name] = above[-1]
            others = [block for block in others if _revises(block, above[-1], name)]
            if others:
                script.runners_up[name] = checks[slug]
            elif givers[-1] is not above[-1] and not givers[-1].fills:
                afterthoughts[name] = givers[-1]
        here = [block for block in others if block.slug == slug or _checks(block, slug)]
        if here and here[-1].slug == slug and not _answers_others(plan, here[-1], slug):
            script.given_in[name] = here[-1]
            script.answers[name] = script.shown[[here[-1], *_followers(code, here[-1], name)][-1]]
        elif others:
            # In another exercise's answer, the name is more likely to be a step of that working.
            apart = [block for block in others if (block.slug, name) not in working]
            strays[slug].append((name, (here or apart or others)[-1]))
    for slug, found in strays.items():
        script.add(work.questions[slug].setup)
        copies = _excerpts(plan, work, slug, found)
        steps = [script.add(copy.cell.source, copy) for copy in copies.values()]
        script.fetched[slug] = list(copies.values())
        for name, block in found:
            script.answers[name], script.given_in[name] = steps[-1], copies[block]
    for name, block in afterthoughts.items():
        slug = plan.slug_of[name]
        script.add(work.questions[slug].setup)
        for copy in _excerpts(plan, work, slug, [(name, block)]).values():
            script.runners_up[name] = script.add(copy.cell.source)
    return script


def _revises(block: Block, checked: Block, name: str) -> bool:
    """Whether a cell answers anew, and does not just reuse the variable that `checked` gave."""
    anew = [each for each in _giving(block, name) if name not in each.needs]
    if not anew or anew[-1].placeholder:
        return False
    if block.slug == checked.slug or _checks(block, checked.slug):
        return True
    return _giving(checked, name)[-1].placeholder and not block.fills


def _giving(block: Block, name: str) -> list[Statement]:
    return [each for each in statements(block.cell.source) if name in each.binds and not each.blank]


def _checks(block: Block, slug: str) -> bool:
    return f'paper.check("{slug}")' in block.cell.source.replace("'", '"')


def _run_in_order(
    script: Script, plan: Plan, work: Work, binders: dict[str, list[Block]]
) -> dict[str, int]:
    """Add every cell, and return the step that stands for each exercise's check."""
    checks, known, answered, posed = {}, set(vars(builtins)), set[str](), set[str]()
    givens = {"": _set_up(plan, work)} | {slug: each.setup for slug, each in work.questions.items()}
    for block in work.blocks:
        source, role = block.cell.source, block.place.role
        if block.runs:
            if block.slug not in posed and block.own and givens[block.slug]:
                # Code above the givens may use them, and yet must not overwrite them for good.
                script.add(givens[block.slug])
                known |= bound_in(givens[block.slug])
                posed.add(block.slug)
            _run_definitions(script, work, block, binders, known)
            script.add(_without_spent_blanks(source, answered), block)
        elif block.cell.kind != "code":
            continue
        elif role is Role.TEST:
            checks[block.slug] = script.add("")
        elif role is Role.ID:
            script.add(source, block)
        else:
            source = givens[block.slug]
            script.add(source, block)
            posed.add(block.slug)
        known |= bound_in(source)
    return checks


def _set_up(plan: Plan, work: Work) -> str:
    """The set-up cell, with a `paper` of this student's numbers if their code may call it."""
    if not any("paper" in text for text in work.own_text):
        return PRELUDE
    return setup_source([[question] for question in work.questions.values()], plan.personal)


def _without_spent_blanks(source: str, answered: set[str]) -> str:
    """Keep a left-over `name = ...` from erasing an answer above it; `answered` is kept up."""
    lines = []
    for each in statements(source):
        spent = each.blank and each.binds <= answered
        lines.append("\n" * each.text.count("\n") if spent else each.text)
        if not each.blank:
            answered |= each.binds
    return "\n".join(lines)


def _run_definitions(
    script: Script, work: Work, block: Block, binders: dict[str, list[Block]], known: set[str]
) -> None:
    """First run the cells further down that this one needs, as its student must have done."""
    order, waiting = list[Block](), [block]
    while waiting and "*" not in known:
        source = waiting.pop().cell.source
        at_once = {name for each in statements(source) for name in each.needs}
        for name in sorted(read_in(source) - bound_in(source) - known):
            needed = next(iter(binders.get(name, [])), None)
            # A function may well stand above what it uses, and that cell is about to run anyway.
            soon = not order and needed and needed.place is block.place and name not in at_once
            if needed and name not in known and not soon:
                order.append(needed)
                known |= bound_in(needed.cell.source)
                waiting.append(needed)
    slug = block.slug
    for needed in [*reversed(order), block]:
        if needed.slug != slug and needed.slug:
            script.add(work.questions[needed.slug].setup)
        if needed is not block:
            script.add(needed.cell.source)
        slug = needed.slug


def _answers_others(plan: Plan, block: Block, slug: str) -> bool:
    return any(plan.slug_of.get(name, slug) != slug for name in bound_in(block.cell.source))


def _followers(code: Sequence[Block], block: Block, name: str) -> Iterator[Block]:
    """The cells straight below that go on working with a variable, such as by appending to it."""
    below = code[code.index(block) + 1 :]
    return takewhile(lambda b: b.place is block.place and name in read_in(b.cell.source), below)


def _excerpts(
    plan: Plan, work: Work, slug: str, found: Sequence[tuple[str, Block]]
) -> dict[Block, Block]:
    """For each cell that helps to answer an exercise from outside it, the lines that do."""
    places = {block.place for _, block in found}
    blocks = [block for block in work.blocks if block.runs and block.place in places]
    lines = [(block, each) for block in blocks for each in statements(block.cell.source)]
    foreign = {name for name, other in plan.slug_of.items() if other != slug}
    givens = bound_in(work.questions[slug].setup)
    chosen = {n for name, block in found for n in excerpt(lines, block, name, foreign, givens)}
    texts = defaultdict(list)
    for block, each in (lines[n] for n in sorted(chosen)):
        texts[block].append(each)
    return {b: Block(Cell("code", joined(kept)), b.place, True, False) for b, kept in texts.items()}
