"""Tables that are plain text in a terminal and HTML in Jupyter, and the way to the plots."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from types import ModuleType


class Report(str):
    """A titled table with notes: a string that Jupyter typesets."""

    html: str

    @classmethod
    def of(
        cls,
        titles: Sequence[str],
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        notes: Sequence[str] = (),
    ) -> "Report":
        parts = ["\n".join(titles), _text_table([header, *rows]), "\n".join(notes)]
        report = cls("\n\n".join(part for part in parts if part))
        # The classes keep MathJax from reading dollar signs in a column's name.
        report.html = (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(titles[0])}</strong>"
            f"{''.join(f'<br>{escape(line)}' for line in titles[1:])}</p>"
            f'<table style="margin-left:0"><thead>{_html_row(header, "th")}</thead>'
            f"<tbody>{''.join(_html_row(row, 'td') for row in rows)}</tbody></table>"
            f"<p>{'<br>'.join(map(escape, notes))}</p></div>"
        )
        return report

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


class Reported(ABC):
    """Shows itself as a report."""

    @abstractmethod
    def _report(self) -> Report: ...

    def __repr__(self) -> str:
        return str(self._report())

    def _repr_html_(self) -> str:
        return self._report().html


def _text_table(rows: Sequence[Sequence[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in rows
    )


def _html_row(cells: Sequence[str], tag: str) -> str:
    sides = ["left"] + ["right"] * (len(cells) - 1)
    shown = (
        f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"


def figure(value: float, digits: int = 7) -> str:
    """A number to some significant digits, or R's NaN.

    >>> figure(54.0052613), figure(-1.23456e-9, 4)
    ('54.00526', '-1.235e-09')
    """
    return "NaN" if math.isnan(value) else f"{value:.{digits}g}"


def p_figure(p: float) -> str:
    return "<2e-16" if p < 2e-16 else figure(p, 3)


def plots() -> ModuleType:
    """The plots of fits, loaded when one is drawn so that fitting needs no matplotlib."""
    from polytutor.plots import fits

    return fits
