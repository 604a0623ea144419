"""Finding the notebook to grade among the files handed in, by content and not by name."""

import re
from dataclasses import dataclass, replace

from polytutor.editions.graded import LEAD_IN
from polytutor_autograder.course.submission import RECEIPTS, Submission, Ungradable
from polytutor_autograder.grading.plan import Plan, Role, squeezed
from polytutor_autograder.grading.read import Notebook, read_notebook
from polytutor_autograder.grading.rebuild import Rebuilt, rebuild

MAX_NOTEBOOKS = 20
_PRACTICE = re.compile(r"\bpt\.(workbook|exam)\(")


@dataclass(frozen=True)
class Found:
    """The notebook to grade, and what should be said about how it was found."""

    rebuilt: Rebuilt
    notes: tuple[str, ...]
    flags: tuple[str, ...]


def find_notebook(plan: Plan, submission: Submission) -> Found:
    """The notebook with the most answers; of equals, the one named like the latest download."""
    names = [name for name in submission.files if name not in RECEIPTS]
    likely = [name for name in names if _may_be_notebook(name, submission.files[name])]
    if len(likely) > MAX_NOTEBOOKS:
        raise Ungradable(f"{len(likely)} notebooks were handed in; the limit is {MAX_NOTEBOOKS}.")
    notebooks, refused = [], list(submission.skipped)
    for name in likely or names[:MAX_NOTEBOOKS]:
        try:
            notebook = read_notebook(name, submission.files[name])
            _refuse_other_assignment(plan, notebook)
            rebuilt = rebuild(plan, notebook, submission.student)
            if submission.former_id and not rebuilt.entered_id:
                named = replace(notebook, shown_ids=(submission.former_id,))
                rebuilt = rebuild(plan, named, submission.student)
            if not (rebuilt.attempted or rebuilt.recognised):
                raise Ungradable(f"{name} has none of the exercises of {plan.name}.")
            notebooks.append(rebuilt)
        except Ungradable as error:
            refused.append(str(error))
    if not notebooks:
        raise Ungradable(" ".join(refused[:5]) or "No file was handed in.")

    best = max(notebooks, key=lambda rebuilt: (rebuilt.attempted, _numbers_in(rebuilt.name)))
    others = [rebuilt for rebuilt in notebooks if rebuilt is not best]
    unused = [name for name in names if name not in likely and name not in plan.files]
    if not best.attempted and refused:
        raise Ungradable(" ".join([f"{best.name} has no answers.", *refused[:5]]))
    notes, flags = refused[:5], _doubts(plan, best)
    if not best.attempted and unused:
        flags.append(f"{best.name} has no answers, but {unused[0]} was handed in with it.")
    if any(".ipynb" in sentence.lower() for sentence in refused):
        flags.append(f"Another notebook was handed in with {best.name}, and could not be graded.")
    if others:
        notes.append(f"Graded {best.name}, not {' or '.join(rebuilt.name for rebuilt in others)}.")
    if any(rebuilt.attempted and rebuilt.own_text != best.own_text for rebuilt in others):
        flags.append("Several notebooks with different answers were handed in.")
    return Found(best, tuple(notes), tuple(flags))


def _may_be_notebook(name: str, data: bytes) -> bool:
    opening = data[:64].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    named = ".ipynb" in name.lower()
    return named or (opening.startswith(b"{") and (b'"cell_type"' in data or b"\0" in data[:4]))


def _numbers_in(name: str) -> tuple[list[int], str]:
    """An order in which `hw1 (10)` comes after `hw1 (2)`, and that after `hw1`."""
    return [int(digits) for digits in re.findall(r"[0-9]+", name)], name


def _refuse_other_assignment(plan: Plan, notebook: Notebook) -> None:
    texts = [cell.source for cell in notebook.cells]
    headings = (text.partition("\n")[0].removeprefix("# ") for text in texts if LEAD_IN in text)
    named = notebook.assignment or next((h for h in headings if h in plan.other_assignments), "")
    if named not in ("", plan.name):
        raise Ungradable(f"{notebook.name} is the assignment {named[:80]}, not {plan.name}.")
    if not named and any(map(_PRACTICE.search, texts)) and not any("pt.paper(" in t for t in texts):
        raise Ungradable(f"{notebook.name} is a practice notebook, not the assignment {plan.name}.")


def _doubts(plan: Plan, rebuilt: Rebuilt) -> list[str]:
    """Say so if the answers may be to other questions, such as last year's."""
    prompts = [(slot, cell) for slot, cell in rebuilt.recognised if slot.role is Role.PROMPT]
    if not rebuilt.recognised:
        return [f"{rebuilt.name} has none of the cells of {plan.name}, only its variables."]
    edited = [
        (slot.cell.source, cell.source) for slot, cell in prompts if slot.cell.source != cell.source
    ]
    changed = sum(squeezed(ours) not in squeezed(theirs) for ours, theirs in edited)
    if changed > len(prompts) / 2:
        return [f"The questions in {rebuilt.name} differ from those that were released."]
    if plan.personal and (stale := sorted(rebuilt.shown_ids - {rebuilt.entered_id})):
        shown = f"{rebuilt.name} shows the numbers for {stale[0][:80]!r}"
        return [f"Marked under the id {rebuilt.entered_id!r}, but {shown}."]
    return []
