"""Where things are taught, and the links that lead there."""

from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from polytutor.editions.files import HOME, is_workbook, notebook_name
from polytutor.lessons import Lesson
from polytutor.tutor.learner import Learner
from polytutor.tutor.skills import lesson_of

if TYPE_CHECKING:
    from polytutor.checking.exercise import Exercise


class Place(NamedTuple):
    """An exercise's place in a lesson."""

    lesson: Lesson
    slug: str

    @classmethod
    def of(cls, slug: str) -> "Place":
        """The place of an exercise in the built-in lessons."""
        return cls(lesson_of(slug), slug)

    @property
    def exercise(self) -> "Exercise":
        """The exercise that stands there."""
        return self.lesson.exercises[self.lesson.exercise_slugs.index(self.slug)]

    @property
    def section(self) -> str:
        """The heading that it stands under."""
        return self.lesson.section_of(self.slug)

    @property
    def address(self) -> str:
        """The address of its section, from the workbook folder.

        >>> Place.of("one-unit-change").address
        '02_effects.ipynb#Subtract-two-fitted-means'
        """
        anchor = self.section.replace("`", "").replace(" ", "-")
        return f"{quote(notebook_name(self.lesson))}#{quote(anchor)}"

    @property
    def link(self) -> str:
        """A Markdown link to its section."""
        return f'[{self.section}]({self.address} "{notebook_name(self.lesson)}")'


def home_link(learner: Learner) -> str:
    """A sentence that leads to the home page, or "" where a notebook stands alone."""
    has_home = learner.folder and is_workbook(learner.folder)
    return f"The [home page]({HOME}) says what to do next." if has_home else ""
