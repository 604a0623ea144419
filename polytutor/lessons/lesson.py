"""Reading a lesson's folder."""

from __future__ import annotations

import re
import runpy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from polytutor.errors import InputError

if TYPE_CHECKING:
    from polytutor.checking.exercise import Exercise

# Any other fence is matched too, so that a comment in it is not taken for a heading.
_BREAK = re.compile(
    r"^```python\n(?P<code>.*?)\n```$|^```.*?\n```$|^#{1,2} (?P<heading>[^\n]+)"
    r"|^<!-- *exercise: *(?P<exercise>[\w-]+)(?:, *spoils +(?P<spoils>[\w-]+))? *-->$"
    r"(?:\s*^<!-- *afterword *-->$(?P<afterword>(?:(?!^<!-- *exercise:).)*?)^<!-- *end *-->$)?"
    r"|^(?P<stray><!-- *afterword *-->)",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class LessonBlock:
    """A stretch of prose, a code cell or an exercise's slug, and the heading it stands under."""

    kind: Literal["prose", "code", "exercise"]
    text: str
    section: str
    afterword: str = ""
    spoils: str = ""


@dataclass(frozen=True)
class Lesson:
    """A lesson's blocks in reading order; its exercises are loaded on first use."""

    folder: Path
    blocks: tuple[LessonBlock, ...]

    @property
    def slug(self) -> str:
        """The name of the lesson's folder."""
        return self.folder.name

    @property
    def title(self) -> str:
        """The first heading."""
        return self.blocks[0].section

    @property
    def exercise_slugs(self) -> list[str]:
        """The exercises that the prose places, in order."""
        return [block.text for block in self.blocks if block.kind == "exercise"]

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        """The exercises, in the order that the prose places them."""
        from polytutor.checking.exercise import Exercise
        from polytutor.checking.variant import with_variants

        names = runpy.run_path(str(self.folder / "exercises.py"))
        written = [value for value in names.values() if isinstance(value, Exercise)]
        slugs, placed = [exercise.slug for exercise in written], self.exercise_slugs
        for slug in slugs + placed:
            if slugs.count(slug) != 1 or placed.count(slug) != 1:
                raise InputError(
                    f"In {self.folder}, {slug!r} must be defined once in exercises.py and placed "
                    f"once in lesson.md, as <!-- exercise: {slug} -->."
                )
        defined = [*names.values()]
        if (variants := self.folder / "variants.py").exists():
            defined += runpy.run_path(str(variants)).values()
        return with_variants([written[slugs.index(slug)] for slug in placed], defined)

    def section_of(self, slug: str) -> str:
        """The heading of the section that teaches an exercise."""
        return self._placing(slug).section

    def afterword(self, slug: str) -> str:
        """Markdown to keep back until the exercise has been tried, or "" if there is none.

        It follows the exercise in lesson.md, between `<!-- afterword -->` and `<!-- end -->`, and
        speaks of the lesson's own numbers.
        """
        return self._placing(slug).afterword

    def spoils(self, slug: str) -> str:
        """The earlier exercise whose answer this one's prompt has to show, or "" if there is none.

        It is marked as `<!-- exercise: later, spoils earlier -->`.
        """
        return self._placing(slug).spoils

    def _placing(self, slug: str) -> LessonBlock:
        return next(b for b in self.blocks if b.kind == "exercise" and b.text == slug)


def load_folder(folder: Path) -> Lesson:
    """The lesson in a folder, built in or an instructor's own."""
    file = folder / "lesson.md"
    text = file.read_text(encoding="utf-8-sig").strip()
    if not text.startswith("# "):
        raise InputError(f"{file} must begin with its title, as `# Title`.")
    blocks, section, start = [], "", 0
    for match in _BREAK.finditer(text):
        if match.lastgroup is None:
            continue
        if match["stray"]:
            raise InputError(
                f"In {file}, under {section!r}, <!-- afterword --> must come straight after an "
                "exercise, and be closed by <!-- end -->."
            )
        blocks.append(LessonBlock("prose", text[start : match.start()].strip(), section))
        start = match.end()
        if match["heading"]:
            section, start = match["heading"].strip(), match.start()
        elif match["exercise"]:
            afterword, spoils = (match["afterword"] or "").strip(), match["spoils"] or ""
            blocks.append(LessonBlock("exercise", match["exercise"], section, afterword, spoils))
        else:
            blocks.append(LessonBlock("code", match["code"], section))
    blocks.append(LessonBlock("prose", text[start:].strip(), section))
    return Lesson(folder, tuple(block for block in blocks if block.text))
