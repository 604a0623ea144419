"""The class report as one HTML file that needs no network and no script."""

from pathlib import Path
from statistics import fmean, median

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from polytutor.checking.slips import EXPLANATIONS
from polytutor.editions.graded import Item
from polytutor.markup import markdown_html
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.output.report import summary
from polytutor_autograder.output.standings import class_standings


def write_report(assignment: Assignment, path: Path | None = None, reveal: bool = False) -> Path:
    """Write the report, by default to reports/ in the course, and return where it is."""
    path = path or assignment.course.root / "reports" / f"{assignment.name}.html"
    assignment.course.check_private(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give a file's name, such as {path / 'report.html'}.")
    replace_file(path, report_html(assignment, reveal).encode(errors="replace"))
    return path


def report_html(assignment: Assignment, reveal: bool = False) -> str:
    """The page; only with `reveal` has it answers, or explanations, whose numbers are hints."""
    standings = class_standings(assignment)
    results = [standing.result for standing in standings]
    scores = [result.score for result in results if result.score is not None]
    environment = Environment(
        loader=PackageLoader("polytutor_autograder.output", "report"),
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
        "prose": _prose,
    }
    return environment.get_template("report.html").render(
        assignment=assignment,
        reveal=reveal,
        results=results,
        scores=scores,
        mean=fmean(scores) if scores else None,
        median=median(scores) if scores else None,
        spread=summary.spread(results),
        difficulties=summary.difficulties(assignment.items, results),
        mistakes=summary.common_mistakes(assignment.items, results),
        attention=summary.needing_attention(standings),
        outcomes=summary.OUTCOMES,
    )


def _explanation(item: Item, name: str) -> str:
    """What a student is told of this mistake, or of this general slip."""
    mistakes = (mistake for draw in item.bank for part in draw.parts for mistake in part.mistakes)
    return next(
        (mistake.explanation for mistake in mistakes if mistake.name == name),
        EXPLANATIONS.get(name, ""),
    )


def _prose(markdown: str) -> Markup:
    return Markup(markdown_html(markdown).strip().removeprefix("<p>").removesuffix("</p>"))
