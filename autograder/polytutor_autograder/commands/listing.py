"""Printing counts and lists, for the commands that report on a whole class."""

from collections.abc import Iterable

import typer


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "file"), counted(3000, "student")
    ('1 file', '3,000 students')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def inert(line: str) -> str:
    """A line in which a file's or student's name cannot send commands to the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def echo_list(heading: str, lines: Iterable[str]) -> None:
    """Print the lines under a heading with their count, or nothing if there are none."""
    shown = [inert(line) for line in lines]
    if shown:
        typer.secho(f"\n{heading} ({len(shown):,}):", bold=True)
        typer.echo("\n".join(f"  {line}" for line in shown))
