"""The class report as one HTML file that needs no network and no script."""

from statistics import fmean, median

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from polytutor.checking.mistake_names import in_words
from polytutor.checking.slips import EXPLANATIONS
from polytutor.editions.graded import Item
from polytutor.markup import markdown_html
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.gradebook import class_results
from polytutor_autograder.output import summary


def class_report(assignment: Assignment, reveal: bool = False) -> tuple[str, list[str]]:
    """The page, and the slugs of the exercises whose key the class disagrees with.

    Only with `reveal` has it keys, or explanations, whose numbers are hints.
    """
    results = class_results(assignment)
    scores = [result.score for result in results if result.score is not None]
    full = results[0].max_score if results else 0
    wrong = summary.wrong_answers(assignment.items, results)
    doubts = [one for one in wrong if one.doubts_the_key]
    environment = Environment(
        loader=PackageLoader("polytutor_autograder", "output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": "{:.0%}".format,
        "points": lambda points: f"{round(points, 2):g}",
        "explanation": _explanation,
        "in_words": in_words,
        "prose": inline_html,
    }
    page = environment.get_template("report.html").render(
        assignment=assignment,
        reveal=reveal,
        results=results,
        scores=scores,
        mean=fmean(scores) if scores else None,
        median=median(scores) if scores else None,
        spread=summary.spread([score / (full or 1) for score in scores]),
        difficulties=summary.difficulties(assignment.items, results),
        mistakes=summary.common_mistakes(assignment.items, results),
        doubts=doubts,
        unnamed=[one for one in wrong if one.text and not one.mistake],
        attention=summary.needing_attention(results),
        outcomes=summary.OUTCOMES,
    )
    return page, [*dict.fromkeys(one.item.slug for one in doubts)]


def _explanation(item: Item, name: str) -> str:
    """What a student is told of this mistake, or of this general slip."""
    mistakes = (mistake for draw in item.bank for part in draw.parts for mistake in part.mistakes)
    return next(
        (mistake.explanation for mistake in mistakes if mistake.name == name),
        EXPLANATIONS.get(name, ""),
    )


def inline_html(markdown: str) -> Markup:
    """A line of Markdown as clean HTML, with no paragraph around it."""
    return Markup(markdown_html(markdown).strip().removeprefix("<p>").removesuffix("</p>"))
