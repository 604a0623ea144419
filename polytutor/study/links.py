"""Links from the tutor's pages to the places in the lessons where things are taught."""

from urllib.parse import quote

from polytutor import lessons
from polytutor.tutor.skills import lesson_of


def address(lesson: str, exercise: str = "") -> str:
    """The address of a lesson's notebook, at the section that holds an exercise if one is named.

    >>> address("effects", "one-unit-change")
    '02_effects.ipynb#Subtract-two-fitted-means'
    """
    if not exercise:
        return lessons.file_name(lesson)
    heading = lessons.load(lesson).section_of(exercise).replace("`", "").replace(" ", "-")
    return f"{lessons.file_name(lesson)}#{quote(heading)}"


def section_link(exercise: str) -> str:
    """A link to the section that teaches an exercise."""
    lesson = lesson_of(exercise)
    words = f"{lessons.file_name(lesson.slug)}: {lesson.section_of(exercise)}"
    return f"[{words}]({address(lesson.slug, exercise)})"
