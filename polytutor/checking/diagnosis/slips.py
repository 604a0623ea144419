"""Every slip that can be made in one calculation, or undone in a student's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from polytutor.checking.diagnosis.rules import (
    COMMON,
    CONDITIONS,
    OCCASIONAL,
    RARE,
    Branches,
    Rule,
    fits,
    rules_for,
)
from polytutor.checking.diagnosis.trees import Calculation, Edits, Node, name, node, number
from polytutor.checking.diagnosis.wording import Wording

ONE_PLACE = 0.5  # so much rarer is a slip made in only one of the places where it could be
MAX_GIVENS = 12  # with more, only those of one family are taken for each other


@dataclass(frozen=True, eq=False)
class Slip:
    """One way to go wrong. `words` follow "if you", unless they are a whole explanation."""

    name: str
    rarity: float
    words: str
    edits: Edits = field(default_factory=dict)
    explained: bool = False


@dataclass
class Site:
    """A tree in which to look for slips, with what is known of its values and its steps."""

    answer: Node
    calculations: Sequence[Calculation]
    wording: Wording
    steps: Sequence[Node] = ()  # the branches that the solution gives names to

    def __post_init__(self) -> None:
        self.givens = self.calculations[0].givens
        self.branches = list(dict.fromkeys(self.answer.walk()))
        self.parents = defaultdict[Node, list[Node]](list)
        for branch in self.branches:
            for operand in dict.fromkeys(branch.operands):
                self.parents[operand].append(branch)

    def slips(self) -> list[Slip]:
        """The slips that would spoil right working, the likeliest first."""
        found = [
            *self._by_rules(backwards=False),
            *self._wrong_givens(backwards=False),
            *self._misread_lists(),
            *self._unfinished(),
            *self._rounded(),
        ]
        return _ranked(found)

    def repairs(self) -> list[Slip]:
        """The slips that this working may hold, each with the edits that would undo it."""
        found = _ranked([*self._by_rules(backwards=True), *self._wrong_givens(backwards=True)])
        return [slip for slip in found if slip.rarity < RARE]

    def _by_rules(self, backwards: bool) -> Iterator[Slip]:
        alike = defaultdict[tuple[int, str], list[Slip]](list)
        for branch in self.branches:
            for rule in rules_for(branch.operation, backwards):
                subject = branch.operands[0] if branch is self.answer else branch
                found = fits(rule, subject, self.wording.givens)
                if found is None or not self._holds(rule, found):
                    continue
                words = self.wording.filled(rule.words, found)
                slip = Slip(rule.name, rule.rarity, words, {branch: rule.rewritten(found)})
                if branch.operands:
                    alike[id(rule), words].append(slip)
                else:
                    yield from self._in_each_place(slip)
        for slips in alike.values():
            if len(slips) > 1:
                everywhere = {old: new for slip in slips for old, new in slip.edits.items()}
                yield replace(slips[0], edits=everywhere)
            yield from slips if len(slips) == 1 else map(_in_one_place, slips)

    def _holds(self, rule: Rule, found: Branches) -> bool:
        if not rule.condition:
            return True
        subject = found.get("a") or found.get("u") or found["w"]
        if rule.before.label == "u" and subject.operation == "name":
            value = self.wording.givens.get(subject.label)  # A function's parameter has none.
            suits_arrays = rule.condition in ("count", "varying")
            if type(value) not in (int, float) and (value is None or not suits_arrays):
                return False
        with suppress(Exception):  # The branch may be no number at all.
            return any(CONDITIONS[rule.condition](c.value(subject)) for c in self.calculations)
        return False

    def _in_each_place(self, slip: Slip) -> Iterator[Slip]:
        """A slip in one given or number; a 2 in two places need not be one quantity."""
        [(old, new)] = slip.edits.items()
        parents = self.parents[old]
        if old.operation != "number" or old.label not in range(4):
            yield slip
            if len(parents) == 1:
                return
        slip = _in_one_place(slip)
        for parent in parents:
            if old.operation == "number" and parent.operation == "**" and parent.operands[1] is old:
                continue  # Exponents have rules of their own.
            changed = parent.with_operands(new if each is old else each for each in parent.operands)
            yield Slip(slip.name, slip.rarity, slip.words, {parent: changed})

    def _wrong_givens(self, backwards: bool) -> Iterator[Slip]:
        """One quantity used for another of the same shape, or two of them swapped."""
        shapes = {name(label): _shape(value) for label, value in self.givens.items()}
        shapes = {given: shape for given, shape in shapes.items() if shape is not None}
        used = [branch for branch in self.branches if branch in shapes]
        numerals = [each for each in self.branches if each.operation == "number"] * backwards
        thing = self.wording.thing
        for old in used + numerals:
            for new, shape in shapes.items():
                related = _family(old) == _family(new)
                if new is old or shape != shapes.get(old, ()):
                    continue
                if related or len(shapes) <= MAX_GIVENS:
                    wrong, right = (old, new) if backwards else (new, old)
                    words = f"use {thing(wrong)} in place of {thing(right)}"
                    rarity = OCCASIONAL + ONE_PLACE * (not related)
                    yield from self._in_each_place(Slip("wrong-given", rarity, words, {old: new}))
        for one, other in combinations(used, 2):
            if shapes[one] == shapes[other]:
                rarity = OCCASIONAL + ONE_PLACE * (_family(one) != _family(other))
                words = f"swap {thing(one)} and {thing(other)}"
                yield Slip("givens-swapped", rarity, words, {one: other, other: one})
        for given in used if not backwards else ():
            if _family(given) not in {_family(other) for other in shapes if other is not given}:
                words = f"multiply by {thing(given)} once too often"
                times = node("*", self.answer.operands[0], given)
                yield Slip("extra-step", RARE, words, {self.answer: times})

    def _misread_lists(self) -> Iterator[Slip]:
        """The given lists' entries taken from one place along, from the wrong end, or negated."""
        entries = {b: found for b in self.branches if (found := _entry_of(b))}
        lengths = {
            label: place + 1
            for label, place in filter(None, map(_entry_of, map(name, self.givens)))
        }
        for title, words, moved in [
            ("off-by-one", "read each number from one place too early", lambda at, _: at - 1),
            ("off-by-one", "read each number from one place too late", lambda at, _: at + 1),
            ("polyfit-order", "read the coefficients from the wrong end", lambda at, n: n - 1 - at),
        ]:
            edits = {
                old: name(f"{label}[{moved(place, lengths[label])}]")
                for old, (label, place) in entries.items()
            }
            if len(edits) > 1 and all(new.label in self.givens for new in edits.values()):
                yield Slip(title, COMMON + ONE_PLACE, words, edits)
        for label in lengths:
            negated = {b: node("negative", b) for b in entries if entries[b][0] == label}
            if len(negated) > 1 and len(lengths) > 1:
                words = "give all the numbers of one list the wrong sign"
                yield Slip("sign-flipped", OCCASIONAL, words, negated)

    def _unfinished(self) -> Iterator[Slip]:
        """A value from along the way, as the answer or in place of another step's."""
        whole = self.answer.operands[0]
        for branch in self.branches[2:]:
            if branch.operation == "name":
                words = "hand in one of the question's own numbers"
                yield Slip("stopped-early", RARE, words, {whole: branch})
            elif branch.operands:
                rarity = COMMON if branch in self.steps else OCCASIONAL
                words = "stop too soon: it is a value on the way to the answer"
                yield Slip("stopped-early", rarity, words, {whole: branch})
        for step in self.steps:
            for other in self.steps if step in self.parents and step is not whole else ():
                if other is not step and other is not whole:
                    words = "carry on from the wrong one of your earlier results"
                    yield Slip("wrong-given", OCCASIONAL, words, {step: other})

    def _rounded(self) -> Iterator[Slip]:
        """One value rounded on the way, or all the long numbers that the working starts from."""
        known = self.calculations[0].known
        values = {b: known.get(b, self.givens.get(b.label)) for b in self.branches[2:]}
        long: dict[Node, Any] = {b: v for b, v in values.items() if _is_long(v)}
        for places in range(1, 5):
            words = f"round to {places} decimal place{'s' * (places > 1)} before the last step"
            edits = {
                branch: node("round", branch, number(places))
                for branch, value in long.items()
                if not _has_places(value, places) and np.all(abs(value) >= 0.5 * 10**-places)
            }
            rarity = (COMMON if places == 2 else OCCASIONAL) + ONE_PLACE  # 2 is the usual choice.
            givens = {old: new for old, new in edits.items() if not old.operands}
            for chosen in [givens] * bool(givens) + [{old: new} for old, new in edits.items()]:
                yield Slip("rounded-too-early", rarity, words, chosen)


def _in_one_place(slip: Slip) -> Slip:
    return Slip(slip.name, slip.rarity + ONE_PLACE, slip.words, slip.edits)


def _ranked(slips: Iterable[Slip]) -> list[Slip]:
    """The slips from the likeliest down, with only the first of any that make the same edits."""
    distinct: dict[frozenset[Any], Slip] = {}
    for slip in sorted(slips, key=lambda slip: slip.rarity):
        distinct.setdefault(frozenset(slip.edits.items()), slip)
    return list(distinct.values())


def _shape(value: Any) -> tuple[int, ...] | None:
    """The shape of a number or an array of numbers, and None for anything else."""
    if isinstance(value, np.ndarray):
        return value.shape if value.dtype.kind in "if" else None
    return () if isinstance(value, int | float) else None


def _is_long(value: Any) -> bool:
    """Whether this is a few numbers with more decimals than one would copy by hand."""
    return _shape(value) is not None and np.size(value) <= MAX_GIVENS and not _has_places(value, 2)


def _has_places(value: Any, places: int) -> bool:
    scaled = value * 10.0**places
    return bool(np.all(abs(scaled - np.rint(scaled)) < 1e-7))


def _family(leaf: Node) -> str:
    """What the names of related givens share: b for b1 and b[2], rss for rss_before."""
    return re.split(r"[\d\[_]", str(leaf.label))[0]


def _entry_of(leaf: Node) -> tuple[str, int] | None:
    found = leaf.operation == "name" and re.fullmatch(r"(\w+)\[(\d+)\]", leaf.label)
    return (found[1], int(found[2])) if found else None
