"""Finding the notebook to grade among the files handed in, by content and not by name."""

import re
from dataclasses import replace
from typing import NamedTuple

from polytutor.editions.graded import LEAD_IN
from polytutor.editions.personal import normal_id
from polytutor_autograder.course.submission import RECEIPTS, Submission, Ungradable
from polytutor_autograder.grading.plan import Plan, Role, squeezed
from polytutor_autograder.grading.read import SavedNotebook, read_notebook
from polytutor_autograder.grading.rebuild import Rebuilt, rebuild

MAX_NOTEBOOKS = 20
_PRACTICE = re.compile(r"\bpt\.(workbook|exam)\(")


class Found(NamedTuple):
    """The notebook to grade, and what should be said about how it was found."""

    rebuilt: Rebuilt
    notes: list[str]
    flags: list[str]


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

    best = max(notebooks, key=lambda each: (each.attempted, _numbers_in(each.saved.name)))
    name, others = best.saved.name, [each for each in notebooks if each is not best]
    unused = [file for file in names if file not in likely and file not in plan.files]
    if not best.attempted and refused:
        raise Ungradable(" ".join([f"{name} has no answers.", *refused[:5]]))
    notes, flags = refused[:5], _doubts(best)
    if not best.attempted and unused:
        flags.append(f"{name} has no answers, but {unused[0]} was handed in with it.")
    if any(".ipynb" in sentence.lower() for sentence in refused):
        flags.append(f"Another notebook was handed in with {name}, and could not be graded.")
    if others:
        notes.append(f"Graded {name}, not {' or '.join(each.saved.name for each in others)}.")
    if any(each.attempted and each.own_text != best.own_text for each in others):
        flags.append("Several notebooks with different answers were handed in.")
    return Found(best, notes, flags)


def _may_be_notebook(name: str, data: bytes) -> bool:
    opening = data[:64].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    named = ".ipynb" in name.lower()
    return named or (opening.startswith(b"{") and (b'"cell_type"' in data or b"\0" in data[:4]))


def _numbers_in(name: str) -> tuple[list[int], str]:
    """An order in which `hw1 (10)` comes after `hw1 (2)`, and that after `hw1`."""
    return [int(digits) for digits in re.findall(r"[0-9]+", name)], name


def _refuse_other_assignment(plan: Plan, notebook: SavedNotebook) -> None:
    texts = [cell.source for cell in notebook.cells]
    headings = (text.partition("\n")[0].removeprefix("# ") for text in texts if LEAD_IN in text)
    named = notebook.assignment or next((h for h in headings if h in plan.other_assignments), "")
    if named not in ("", plan.name):
        raise Ungradable(f"{notebook.name} is the assignment {named[:80]}, not {plan.name}.")
    if not named and any(map(_PRACTICE.search, texts)) and not any("pt.paper(" in t for t in texts):
        raise Ungradable(f"{notebook.name} is a practice notebook, not the assignment {plan.name}.")


def _doubts(rebuilt: Rebuilt) -> list[str]:
    """Say so if the answers may be to other questions, such as last year's."""
    plan, name, entered = rebuilt.plan, rebuilt.saved.name, rebuilt.entered_id
    prompts = [(slot, cell) for slot, cell in rebuilt.recognised if slot.role is Role.PROMPT]
    if not rebuilt.recognised:
        return [f"{name} has none of the cells of {plan.name}, only its variables."]
    edited = [
        (slot.cell.source, cell.source) for slot, cell in prompts if slot.cell.source != cell.source
    ]
    changed = sum(squeezed(ours) not in squeezed(theirs) for ours, theirs in edited)
    if changed > len(prompts) / 2:
        return [f"The questions in {name} differ from those that were released."]
    if plan.varying and (stale := sorted({*map(normal_id, rebuilt.saved.shown_ids)} - {entered})):
        shown = f"{name} shows the numbers for {stale[0][:80]!r}"
        return [f"Marked under the id {entered!r}, but {shown}."]
    return []
