"""The steps that run a rebuilt submission, and after which of them each answer is read.

An answer is read where the exercise's check stands, as the student saw it. One that is not there
is read from the last cell below the check that gives it, or failing that from anywhere else in the
notebook; such lines run once more at the end, with the exercise's own givens in force.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from polytutor.editions.graded import setup_source
from polytutor_autograder.engine.excerpt import excerpt
from polytutor_autograder.engine.plan import Plan, Role
from polytutor_autograder.engine.read import Cell
from polytutor_autograder.engine.statements import bound_in, joined, read_in, statements
from polytutor_autograder.engine.work import Block, Work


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
    second_thoughts: dict[str, int] = field(default_factory=dict)
    """The last step that gives an answered variable another value."""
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
    checks = _run_in_order(script, work, binders)

    strays = defaultdict(list)
    working = {(b.slug, name) for b in code if b.fills for name in read_in(b.cell.source)}
    for name, slug in plan.slug_of.items():
        candidates = [block for block in binders[name] if block.own]
        here = [block for block in candidates if block.slug == slug]
        above = [block for block in here if script.shown[block] < checks[slug]]
        script.answers[name] = checks[slug]
        if above:
            script.given_in[name] = above[-1]
            last = candidates[-1]
            if last is not above[-1] and not last.fills:
                script.second_thoughts[name] = script.shown[last]
        elif here and not _answers_others(plan, here[-1], slug):
            script.given_in[name] = here[-1]
            script.answers[name] = script.shown[[here[-1], *_followers(code, here[-1], name)][-1]]
        elif candidates:
            # In another exercise's answer, the name is more likely to be a step of that working.
            apart = [block for block in candidates if (block.slug, name) not in working]
            strays[slug].append((name, (here or apart or candidates)[-1]))
    for slug, found in strays.items():
        _run_again(script, plan, work, slug, found)
    return script


def _run_in_order(script: Script, work: Work, binders: dict[str, list[Block]]) -> dict[str, int]:
    """Add every cell, and return the step that stands for each exercise's check."""
    checks, known, answered = {}, set(vars(builtins)), set[str]()
    for block in work.blocks:
        source, role = block.cell.source, block.place.role
        if block.runs:
            _run_definitions(script, work, block, binders, known)
            script.add(_without_spent_blanks(source, answered), block)
        elif block.cell.kind != "code":
            continue
        elif role is Role.TEST:
            checks[block.slug] = script.add("")
        elif role is Role.SETUP and any("paper" in text for text in work.own_text):
            script.add(setup_source([[question] for question in work.questions.values()]), block)
        else:
            script.add(source, block)
        known |= bound_in(source)
    return checks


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


def _run_again(
    script: Script, plan: Plan, work: Work, slug: str, found: Sequence[tuple[str, Block]]
) -> None:
    """Add the lines that answer an exercise from outside it, after its givens."""
    places = {block.place for _, block in found}
    blocks = [block for block in work.blocks if block.runs and block.place in places]
    lines = [(block, each) for block in blocks for each in statements(block.cell.source)]
    foreign = {name for name, other in plan.slug_of.items() if other != slug}
    setup = work.questions[slug].setup
    givens = bound_in(setup)
    chosen = {n for name, block in found for n in excerpt(lines, block, name, foreign, givens)}

    script.add(setup)
    texts = defaultdict(list)
    for block, each in (lines[n] for n in sorted(chosen)):
        texts[block].append(each)
    copies = {
        b: Block(Cell("code", joined(kept)), b.place, True, False) for b, kept in texts.items()
    }
    steps = [script.add(copy.cell.source, copy) for copy in copies.values()]
    script.fetched[slug] = list(copies.values())
    for name, block in found:
        script.answers[name], script.given_in[name] = steps[-1], copies[block]
