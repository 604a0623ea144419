"""Turning a submitted file into plain cells, whatever its name and notebook format."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from polytutor.editions.cells import NEEDS_SETUP
from polytutor.editions.personal import ID_METADATA
from polytutor.records.provenance import fingerprint
from polytutor.records.record import Record, records_in
from polytutor_autograder.course.files import printable
from polytutor_autograder.course.submission import Ungradable

MAX_CELLS = 1_000
MAX_RECORDS = 5_000
MAX_CONTAINERS = 4_000_000
# Colab puts a pasted picture in the text itself, where Jupyter attaches it.
_PASTED_PICTURE = re.compile(r"data:(image/[a-z+]{3,7});base64,([A-Za-z0-9+/=]{100,})")
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"<!do": "a web page",
    b"<htm": "a web page",
}


@dataclass(frozen=True)
class SavedCell:
    """What is kept of a cell: no tag or other metadata is ever carried over."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: Mapping[str, Any] = field(default_factory=dict)
    outputs: Sequence[Mapping[str, Any]] = ()
    """As they were saved, and so not to be trusted."""
    taken_from: str = ""
    """The source of the whole saved cell, if `source` is only a part of it."""

    @property
    def fingerprint(self) -> str:
        """What a record calls this cell."""
        return fingerprint((self.taken_from or self.source).removeprefix(NEEDS_SETUP))

    def only(self, source: str) -> "SavedCell":
        """This cell, cut down to some of its lines."""
        return replace(self, source=source, taken_from=self.taken_from or self.source)


@dataclass(frozen=True)
class SavedNotebook:
    """A submitted notebook and the name of its file."""

    name: str
    cells: tuple[SavedCell, ...]
    assignment: str
    """The assignment that its metadata names, if any."""
    shown_ids: tuple[str, ...]
    """The student ids under which its saved outputs show personal numbers."""
    records: tuple[Record, ...]


def read_notebook(name: str, data: bytes) -> SavedNotebook:
    """The notebook in a file of format 3 or 4."""
    document = _document(name, data)
    sheets = [document, *_items(document, "worksheets")]
    raw_cells = [cell for sheet in sheets for cell in _items(sheet, "cells")]
    if not raw_cells:
        raise Ungradable(f"{name} holds no notebook cells.")
    if len(raw_cells) > MAX_CELLS:
        raise Ungradable(f"{name} has {len(raw_cells):,} cells; the limit is {MAX_CELLS:,}.")
    cells = tuple(map(read_cell, raw_cells))
    metadata = [_mapping(output, "metadata") for cell in cells for output in cell.outputs]
    ids = filter(None, (_text(each, ID_METADATA) for each in metadata))
    records = islice((record for each in metadata for record in records_in(each)), MAX_RECORDS)
    assignment = _text(_mapping(_mapping(document, "metadata"), "polytutor"), "assignment")
    return SavedNotebook(name, cells, printable(assignment), tuple(ids), tuple(records))


def read_cell(raw: Mapping[str, Any]) -> SavedCell:
    """A cell from its JSON; a field of the wrong type counts as absent."""
    text = joined_text(raw.get("source", raw.get("input")))
    metadata = _mapping(raw, "metadata")
    kind = "code" if raw.get("cell_type") == "code" else "markdown"
    attachments = dict(_mapping(raw, "attachments"))

    def attached(picture: re.Match[str]) -> str:
        attachments[name := f"pasted-{picture.start()}"] = {picture[1]: picture[2]}
        return f"attachment:{name}"

    if kind == "markdown":
        text = _PASTED_PICTURE.sub(attached, text)
    return SavedCell(
        kind=kind,
        source=text.replace("\r\n", "\n").replace("\r", "\n"),
        # Colab moves a cell's id into its metadata.
        id=_text(raw, "id") or _text(metadata, "id"),
        grade_id=_text(_mapping(metadata, "nbgrader"), "grade_id"),
        attachments=attachments,
        outputs=_items(raw, "outputs"),
    )


def joined_text(stored: object) -> str:
    """Text that a notebook stores whole or as a list of lines; "" for anything else."""
    lines = stored if isinstance(stored, list) else [stored]
    return printable("".join(line for line in lines if isinstance(line, str)))


def _document(name: str, data: bytes) -> Any:
    if not data.strip():
        raise Ungradable(f"{name} is empty.")
    if other := _OTHER_FORMATS.get(data[:4]) or _OTHER_FORMATS.get(data[:4].lower()):
        raise Ungradable(f"{name} is {other}, not a notebook.")
    if data.count(b"[") + data.count(b"{") > MAX_CONTAINERS:
        raise Ungradable(f"{name} has more than {MAX_CONTAINERS:,} brackets.")
    try:
        return json.loads(data, strict=False)
    except RecursionError:
        raise Ungradable(f"{name} is nested too deeply to be a notebook.") from None
    except ValueError:
        begun = b'"cells"' in data
        fault = "is cut short or damaged" if begun else "is not a notebook"
        raise Ungradable(f"{name} {fault}.") from None


def _field(data: Any, key: str, kind: type) -> Any:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(data: Any, key: str) -> str:
    return _field(data, key, str)


def _mapping(data: Any, key: str) -> dict[str, Any]:
    return _field(data, key, dict)


def _items(data: Any, key: str) -> list[dict[str, Any]]:
    return [item for item in _field(data, key, list) if isinstance(item, dict)]
