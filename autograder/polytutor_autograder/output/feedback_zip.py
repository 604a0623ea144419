"""The class's feedback as one zip, which the LMS deals out by the names of its files."""

import html
import io
import json
import re
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from polytutor.editions import cells
from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replacing
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.grading.feedback import update_page

_FORMULA = re.compile(r'<math\b([^>]*?)\balttext="([^"]*)"([^>]*)>.*?</math>', re.DOTALL)


def zip_feedback(assignment: Assignment, path: Path) -> tuple[int, list[str]]:
    """Zip the feedback; return how many files that made, and who was left out and why."""
    course, name, left_out = assignment.course, assignment.name, []
    with (
        course.lock(name),
        open_gradebook(assignment) as book,
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for result in (each.shared for each in book.filed(book.counted_folders())):
            if not (page := update_page(result)):
                continue
            attempt = result.attempts[-1] if result.attempts else Attempt("")
            suffix, label = _shown_suffix(attempt), result.person.label
            if result.out_of_date:
                left_out.append(f"{label}: {result.out_of_date}")
            elif suffix not in _WRAPPERS:
                left_out.append(f"{label}: The LMS would name it as a {suffix} file. Send {page}")
            else:
                member = f"{attempt.feedback_prefix or f'{result.student}_'}{name}-feedback{suffix}"
                archive.writestr(member, _WRAPPERS[suffix](page.read_text(encoding="utf-8")))
        if not (archive.filelist or left_out):
            raise InputError(f"{name} has no feedback yet. Run: polytutor-course grade {name}")
    return len(archive.filelist), left_out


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
