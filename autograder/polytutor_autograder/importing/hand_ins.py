"""What each student handed in, as a download shows it, with their own zips opened."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from statistics import mode

from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.submission import MAX_BYTES, Ungradable
from polytutor_autograder.grading.read import Notebook, read_cell, read_notebook
from polytutor_autograder.importing.download import Entry, Unpacker
from polytutor_autograder.importing.lms import read_download
from polytutor_autograder.importing.lms.base import File, HandIn, System

_SAMPLE = 25  # notebooks, which is enough to tell what assignment a download is for


def read_hand_ins(
    assignment: Assignment, path: Path, unpacker: Unpacker
) -> tuple[System, dict[str, list[HandIn]]]:
    """The system that the download came from, and each student's attempts in order."""
    entries = unpacker.read(path)
    if len(entries) == 1 and _holds_a_class(entries[0], assignment.name, unpacker.scratch):
        entries = unpacker.read(entries[0].file)
    system, hand_ins = read_download(entries, assignment.name)
    if not hand_ins:
        found = f", only {entries[0].path} and the like" if entries else ""
        raise InputError(
            f"{path} holds no student's work{found}. Give the zip from your LMS, or a folder "
            "with a folder or a notebook named after each student."
        )
    used = {file.entry for hand_in in hand_ins for file in hand_in.files}
    used |= {entry for hand_in in hand_ins for entry in hand_in.paperwork}
    for entry in entries:
        if entry not in used:
            unpacker.unused[str(entry.path)] = "its name or place ties it to no student's work"
    by_key: dict[str, list[HandIn]] = defaultdict(list)
    for hand_in in sorted(hand_ins, key=lambda hand_in: (hand_in.key, hand_in.sequence or 0)):
        files = [
            file if inner is file.entry else _unzipped(file, inner)
            for file in hand_in.files
            for inner in unpacker.opened(file.entry)
        ]
        earlier = by_key[hand_in.key]
        # Without times, two versions may have been handed in together.
        if earlier and hand_in.time is None and _is_blank_copy(files, assignment):
            earlier[-1] = replace(hand_in, files=[*earlier[-1].files, *files])
        else:
            earlier.append(replace(hand_in, files=files))
    return system, by_key


def _unzipped(archive: File, inner: Entry) -> File:
    """A file from a student's zip, where it would be had they unpacked the zip in its place."""
    inside = inner.path.relative_to(archive.entry.path)
    return File(str(PurePosixPath(archive.name).parent / inside), inner)


def _holds_a_class(entry: Entry, name: str, scratch: Path) -> bool:
    """Whether a folder's only file is the download itself, and not one student's zip."""
    if entry.path.suffix.lower() != ".zip":
        return False
    _, hand_ins = read_download(Unpacker(scratch).read(entry.file), name)
    return len({hand_in.key for hand_in in hand_ins}) > 1


def _is_blank_copy(files: Sequence[File], assignment: Assignment) -> bool:
    """Whether no notebook among the files holds anything that the released one does not."""
    released = {read_cell(cell).source.strip() for cell in assignment.master["cells"]} | {""}
    return all(
        notebook and all(cell.source.strip() in released for cell in notebook.cells)
        for notebook in _notebooks(files)
    )


def check_assignment(name: str, path: Path, hand_ins: Iterable[HandIn]) -> None:
    """Refuse another assignment's download, which would pass for a class's resubmissions."""
    notebooks = filter(None, _notebooks(file for hand_in in hand_ins for file in hand_in.files))
    named = [notebook.assignment or name for notebook in islice(notebooks, _SAMPLE)]
    usual = mode(named or [name])
    if usual != name and 2 * named.count(usual) > len(named):
        raise InputError(
            f"The notebooks in {path.name} are for the assignment {usual[:80]!r}, not {name}. "
            f"Check the name and the download, or pass --force to file them under {name}."
        )


def _notebooks(files: Iterable[File]) -> Iterator[Notebook | None]:
    """The notebooks among the files, with None for each that cannot be read."""
    for path in (file.entry.file for file in files if file.entry.is_notebook):
        try:
            yield read_notebook("", path.read_bytes()) if path.stat().st_size < MAX_BYTES else None
        except Ungradable:
            yield None
