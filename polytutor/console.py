"""How both command-line programs are built, and how they end on bad input."""

import io
import sys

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
