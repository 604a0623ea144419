"""A record as it is stored in the metadata of an output, and read back without trust.

Every field is text. Editors that are written in JavaScript save an output's metadata as it came,
but for its numbers: they would turn 2.0 into 2.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Self

from polytutor.records.provenance import ANSWER, Link, fingerprint

METADATA = "polytutor_records_1"
"""The key in an output's metadata. A new format takes a new key, which older graders pass over."""
MAX_CHARACTERS = 2**21
MAX_DEPTH = 40


@dataclass(frozen=True)
class Record:
    """One variable's value, as its form captured it in the student's kernel."""

    name: str
    answer: str
    """The captured answer, in JSON."""
    made_by: str
    """The links that led to it, a line for each."""
    made_at: str
    """The time in UTC. Of two records that are both current, the student saw the later last."""
    seal: str
    """Ties the other fields to each other and to the question, against damage and borrowing."""

    @classmethod
    def of(cls, name: str, captured: Any, links: frozenset[Link], question: str) -> Self:
        """The record of a captured answer to the question that `asked` names."""
        sealed = name, json.dumps(captured), "\n".join(sorted(map(" ".join, links)))
        return cls(
            *sealed, datetime.now(UTC).isoformat(), seal=fingerprint(" ".join([*sealed, question]))
        )

    def links(self, question: str) -> set[Link]:
        """The links that led to it; none if it is damaged, or answers another question."""
        seal = fingerprint(" ".join([self.name, self.answer, self.made_by, question]))
        lines = (line.split(" ") for line in self.made_by.split("\n") if seal == self.seal)
        return {Link(*words) for words in lines if len(words) == len(Link._fields)}


def current_record(
    newest_first: Iterable[Record],
    question: str,
    needed: Set[Link],
    places: Mapping[str, Sequence[int]],
) -> Record | None:
    """The record, if there is one, of the answer that the saved code would give to this question.

    It must have come by every link that the saved code `needed`, and from no cell but the saved
    ones, in their order. `places` has the positions of those, by fingerprint. Only the newest with
    those links can count, since its further ones show that other cells went on to change the value.
    """
    for record in newest_first:
        if (links := record.links(question)) and needed <= links:
            in_order = all(
                giver in places
                and (reader == ANSWER or places[giver][0] < places.get(reader, [0])[-1])
                for giver, _, reader in links
            )
            return record if in_order else None
    return None


def asked(student_id: str, kind: str, probes: Sequence[Sequence[Any]]) -> str:
    """All but the code that a captured answer depends on: whose numbers, and how it was tried."""
    return json.dumps([student_id, kind, probes])


def records_in(metadata: Mapping[str, Any]) -> Iterator[Record]:
    """The well-formed records in an output's metadata."""
    stored = metadata.get(METADATA)
    for each in stored if isinstance(stored, list) else []:
        texts: list[Any] = (
            [each.get(field.name) for field in fields(Record)] if isinstance(each, dict) else [0]
        )
        if all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in texts):
            yield Record(*texts)


def untrusted_json(text: str) -> Any:
    """The value of JSON text; raises ValueError unless it is shallow, and fit to be stored."""
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text or not text.isascii():
            # Half a surrogate pair could be written neither to a notebook nor to the gradebook.
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise ValueError("nested too deeply") from None
    level = [value] if text.count("[") + text.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        holders = (each for each in level if isinstance(each, list | dict))
        level = [item for h in holders for item in (h.values() if isinstance(h, dict) else h)]
        if not level:
            return value
    raise ValueError("nested too deeply")
