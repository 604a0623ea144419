"""How both command-line programs are built, how they list things, and how they end on bad input."""

import io
import sys
from collections.abc import Iterable

import typer

from polytutor.errors import InputError


def program(summary: str) -> typer.Typer:
    """A command group with plain help, which appears sooner than the coloured kind."""
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def run(app: typer.Typer) -> None:
    """Run a program; bad input gets one line and exit status 1 rather than a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot encode every name or symbol.
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except OSError as error:
        sys.exit(f"{error.strerror}: {error.filename}" if error.filename else str(error))
    except InputError as error:
        sys.exit(str(error))


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "file"), counted(3000, "student")
    ('1 file', '3,000 students')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def inert(line: str) -> str:
    """A line in which a file's or student's name cannot send commands to the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def echo_list(heading: str, lines: Iterable[str], most: int | None = None) -> None:
    """Print the lines under a heading with their count, or nothing if there are none."""
    listed = [*lines]
    if listed:
        typer.secho(f"\n{heading} ({len(listed):,}):", bold=True)
        typer.echo("\n".join(f"  {inert(line)}" for line in listed[:most]))
    if most and len(listed) > most:
        typer.echo(f"  ... and {len(listed) - most:,} more; the export lists them all.")
