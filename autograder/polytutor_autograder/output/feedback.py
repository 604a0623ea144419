"""The class's feedback as one zip, which the LMS deals out by the names of its files."""

import html
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from polytutor.editions import cells
from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replacing
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.gradebook import Result
from polytutor_autograder.grading.feedback import update_feedback

_FORMULA = re.compile(r'<math\b([^>]*?)\balttext="([^"]*)"([^>]*)>.*?</math>', re.DOTALL)


def zip_feedback(
    assignment: Assignment, results: Iterable[Result], path: Path
) -> tuple[int, list[tuple[Result, str]]]:
    """Zip the feedback; return how many files that made, and who was left out and why."""
    course, name = assignment.course, assignment.name
    update_feedback(course, name)
    by_holder = {result.filed_under: result for result in results}
    pages = {holder: course.feedback(holder, name) / f"{name}.html" for holder in by_holder}
    pages = {holder: page for holder, page in pages.items() if page.is_file()}
    if not pages:
        raise InputError(f"{name} has no feedback yet. Run: polytutor-course grade {name}")
    left_out = []
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for holder, page in pages.items():
            result = by_holder[holder]
            attempt = result.attempts[-1] if result.attempts else Attempt("")
            suffix, text = _shown_suffix(attempt), page.read_text(encoding="utf-8")
            if result.out_of_date:
                left_out.append((result, result.out_of_date))
            elif suffix not in _WRAPPERS:
                left_out.append((result, f"The LMS would name it as a {suffix} file. Send {page}"))
            else:
                member = f"{attempt.feedback_prefix or f'{holder}_'}{name}-feedback{suffix}"
                archive.writestr(member, _WRAPPERS[suffix](text))
    return len(pages) - len(left_out), left_out


def _shown_suffix(attempt: Attempt) -> str:
    """The ending that the student will see. Canvas gives feedback the name of their own file."""
    # Format 1 did not keep that name.
    shown = attempt.feedback_name or ("work.ipynb" if attempt.system == "Canvas" else "page.html")
    return PurePosixPath(shown).suffix.lower()


def _as_notebook(page: str) -> str:
    """The page as a notebook of one Markdown cell, which Jupyter, VS Code and Colab all show."""
    pieces = _FORMULA.split(page.partition("<body>")[2].rpartition("</body>")[0])
    parts = [_verbatim(pieces[0])]
    # JupyterLab drops MathML, so each formula goes back to LaTeX.
    for before, latex, after, text in zip(*(pieces[at::4] for at in range(1, 5)), strict=True):
        fence = "$$" if 'display="block"' in before + after else "$"
        safe = html.unescape(latex).replace("<", r"\lt ").replace(">", r"\gt ")
        parts += [fence, " ".join(safe.split()), fence, _verbatim(text)]
    body = cells.markdown("feedback", f"<div>{''.join(parts)}</div>")
    return json.dumps(cells.notebook([body]), indent=1)


def _verbatim(markup: str) -> str:
    """HTML in which neither Markdown nor MathJax finds anything of its own."""
    dollars = re.sub(r"\$(?![^<>]*>)", "<span>&#36;</span>", markup)
    return dollars.replace("$", "&#36;").replace("\\", "&#92;").replace("\n", "&#10;")


def _as_zip(page: str) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("feedback.html", page)
    return buffer.getvalue()


_WRAPPERS: dict[str, Callable[[str], str | bytes]] = {
    ".html": str,
    ".ipynb": _as_notebook,
    ".zip": _as_zip,
}
