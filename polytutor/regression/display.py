"""Tables that are plain text in a terminal and HTML in Jupyter, and the way to the plots."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from types import ModuleType


class Report(str):
    """A titled table with notes: a string that Jupyter typesets. Text in it stays text."""

    html: str

    @classmethod
    def of(
        cls,
        titles: Sequence[str],
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        notes: Sequence[str] = (),
        text_columns: int = 1,
    ) -> "Report":
        """The report; the first `text_columns` are set to the left, and the rest to the right."""
        sides = ["left" if place < text_columns else "right" for place in range(len(header))]
        parts = ["\n".join(titles), _text_table([header, *rows], sides), "\n".join(notes)]
        report = cls("\n\n".join(part for part in parts if part))
        # The classes keep MathJax from reading dollar signs in a column's name.
        report.html = (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(titles[0])}</strong>"
            f"{''.join(f'<br>{escape(line)}' for line in titles[1:])}</p>"
            f'<table style="margin-left:0"><thead>{_html_row(header, sides, "th")}</thead>'
            f"<tbody>{''.join(_html_row(row, sides, 'td') for row in rows)}</tbody></table>"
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


def _text_table(rows: Sequence[Sequence[str]], sides: list[str]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    specs = [f"{'<' if side == 'left' else '>'}{n}" for side, n in zip(sides, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, specs)).rstrip() for row in rows)


def _html_row(cells: Sequence[str], sides: list[str], tag: str) -> str:
    shown = (
        f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>'
        for text, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"


def figure(value: float, digits: int = 7) -> str:
    """A number to some significant digits, or R's NaN.

    >>> figure(54.0052613), figure(-1.23456e-9, 4)
    ('54.00526', '-1.235e-09')
    """
    return "NaN" if math.isnan(value) else f"{value:.{digits}g}"


def amount(value: float, digits: int = 4) -> str:
    """As `figure`, but with a large number written out, as money is.

    >>> amount(3.14159), amount(30287.4)
    ('3.142', '30287')
    """
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else figure(value, digits)


def cell(value: object) -> str:
    """A number or a category, as a table shows it."""
    return figure(value) if isinstance(value, float) else str(value)


def p_figure(p: float) -> str:
    return "<2e-16" if p < 2e-16 else figure(p, 3)


def cells_of_test(f: float, p: float) -> list[str]:
    """A statistic and its p-value, or blanks where there is no test."""
    return ["", ""] if math.isnan(f) else [figure(f, 5), p_figure(p)]


def plots() -> ModuleType:
    """`pt.plots`, loaded when one is drawn so that fitting needs no matplotlib."""
    import polytutor.plots

    return polytutor.plots
