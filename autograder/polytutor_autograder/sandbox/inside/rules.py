"""Landlock's rules, by which a process gives up rights to files, for good."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import py_landlock as landlock


def rule(path: Path | str, rights: int) -> landlock.PathBeneathAttr:
    """A rule that allows these rights on a file, or on everything in a folder."""
    return landlock.PathBeneathAttr(rights, os.open(path, os.O_PATH))


def in_turn(rights: Iterable[tuple[Path, int]]) -> Iterator[landlock.PathBeneathAttr]:
    """Rules for more paths than a process may have open at once."""
    for path, allowed in rights:
        try:
            each = rule(path, allowed)
        except FileNotFoundError:  # Such as a temporary file, gone since its folder was listed.
            continue
        yield each
        os.close(each.parent_fd)


def restrict(handled: landlock.RulesetAttr, rules: Iterable[landlock.PathBeneathAttr]) -> None:
    """Deny this process the handled rights, except where a rule allows them."""
    ruleset = landlock.create_ruleset(handled)
    for each in rules:
        landlock.add_rule(ruleset, each)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)
