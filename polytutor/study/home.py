"""The home page: what to do next, the skills at a glance, and the way to practice and papers.

It loads neither numpy nor a lesson's exercises, so that it opens at once.
"""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import ipywidgets

from polytutor import cases, lessons
from polytutor.editions.files import SUMMARY
from polytutor.live import in_notebook
from polytutor.study import overview
from polytutor.study.feedback import Note, card, plain, print_safely, stylesheet
from polytutor.study.new_papers import write_case, write_exam
from polytutor.study.warming import warm_up
from polytutor.study.widgets import Page, Stack, button, later, row, show_widget
from polytutor.tutor import planning, record
from polytutor.tutor.learner import Learner, learner_here
from polytutor.tutor.skills import SKILLS, Skill, exercises_named, lesson_of

_WATCH_SECONDS = 2
_ANSWER_SECONDS = 0.02  # in which the answer to a click is sent, before longer work


def home() -> Note:
    """Show where the student stands, and the one thing to do next."""
    learner = learner_here()
    text = overview.as_text(learner, record.now().date())
    if in_notebook():
        Home(learner)
        warm_up()
    else:
        print_safely(plain(text))
    return Note(text)


class Home:
    """The page, which gives way to practice or the placement test and then comes back."""

    _newest: "Home | None" = None
    _shown_for: tuple[int, date] | None
    """The count of events and the day that the front page reflects; None while a drill is shown."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._body = Stack(*self._front())
        self._replace_still = show_widget(self._body, self._still())
        Home._newest = self
        self._watch()

    def _watch(self) -> None:
        """Keep the front page up to date with work in other notebooks, and with the date."""
        if self is Home._newest:
            self._learner.catch_up()
            if self._shown_for not in (None, self._moment()):
                self._refresh()
            later(_WATCH_SECONDS, self._watch)

    def _moment(self) -> tuple[int, date]:
        return self._learner.events_taken, record.now().date()

    def _still(self) -> str:
        """What a saved notebook shows until it has a kernel."""
        today = record.now().date()
        dated = card(
            f"As of {today.day} {today:%B %Y}. Run this cell to bring it up to date.", "blank"
        )
        return f"{stylesheet('home')}\n\n{dated}\n\n{overview.as_text(self._learner, today)}"

    def _refresh(self, *news: Page) -> None:
        self._learner.catch_up()
        self._body.replace(*news, *self._front())
        self._replace_still(self._still())

    def _front(self) -> list[ipywidgets.Widget]:
        learner, today = self._learner, record.now().date()
        self._shown_for = self._moment()
        topics = [("What is due or weak", ""), *((skill.name, skill.id) for skill in SKILLS)]
        topic = ipywidgets.Dropdown(options=topics)
        paper = ipywidgets.Dropdown(options=self._papers_on_offer())
        made = Page()
        return [
            *self._next_step(),
            Page(f"{stylesheet('home')}\n\n{overview.standing_text(learner, today)}"),
            row(topic, button("Practice", lambda: self._practise(topic.value))),
            Page(f"---\n\n{overview.readiness_text(learner, today)}"),
            row(paper, button("Make this paper", lambda: self._make(paper.value, made))),
            made,
            Page(f"For revision: [the course on one page]({SUMMARY})."),
        ]

    def _next_step(self) -> list[ipywidgets.Widget]:
        learner = self._learner
        step = planning.next_step(learner, record.now().date())
        words = overview.step_link(step) if step.lesson else step.words
        run_all = " Once there, choose *Run > Run All Cells*." if step.exercise else ""
        page = Page(card(f"**Do this next:** {words}.{run_all}"))
        buttons = []
        if step.action == "practice":
            buttons.append(button("Start", partial(self._practise, first=step.skill), primary=True))
        elif step.action != "lesson":
            write = write_case if step.action == "case" else self._write_exam
            buttons.append(button("Make it", lambda: self._make(write, page), primary=True))
        if not learner.last_in_lesson and planning.placement_question(learner):
            label = "Finish the placement test" if learner.placement else "Take the placement test"
            offer = Page("Know some of this already? A few questions will show what you can skip.")
            buttons += [button(label, self._take_placement_test), offer]
        return [page, row(*buttons)]

    def _papers_on_offer(self) -> list[tuple[str, Callable[[Path], Path]]]:
        part_one = lessons.SLUGS[: lessons.SLUGS.index(planning.REVIEW_LESSON) + 1]
        return [
            ("Practice paper: your lessons so far", self._write_exam),
            ("Practice paper: lessons 1 to 6", lambda folder: write_exam(folder, part_one)),
            ("Practice paper: the whole course", lambda folder: write_exam(folder, lessons.SLUGS)),
            *(
                (f"Case paper: {title}", partial(write_case, name=name))
                for name, title in cases.TITLES.items()
            ),
        ]

    def _write_exam(self, folder: Path) -> Path:
        met = {lesson_of(slug).slug for slug in planning.exercises_met(self._learner)}
        return write_exam(folder, [slug for slug in lessons.SLUGS if slug in met])

    def _make(self, write: Callable[[Path], Path], page: Page) -> None:
        page.write(card("Writing your paper…", "blank"))
        later(_ANSWER_SECONDS, lambda: self._write_paper(write, page))

    def _write_paper(self, write: Callable[[Path], Path], page: Page) -> None:
        try:
            name = write(self._learner.folder or Path.cwd()).name
        except OSError as error:
            page.write(card(f"✗ The paper could not be saved: {error.strerror}.", "wrong"))
        else:
            page.write(card(f"Your paper is ready: **[open {name}]({name})**."))

    def _practise(self, topic: str = "", first: Skill | None = None) -> None:
        from polytutor.study.controls import Drill
        from polytutor.study.practice import practice_turns

        among = exercises_named(topic) if topic else ()
        self._show_drill(Drill(practice_turns(self._learner, among, first)))

    def _take_placement_test(self) -> None:
        from polytutor.study.controls import Drill
        from polytutor.study.practice import placement_turns

        def report() -> None:
            self._refresh(Page(card(overview.placement_result(self._learner))))

        self._show_drill(Drill(placement_turns(self._learner), on_end=report))

    def _show_drill(self, drill: ipywidgets.Widget) -> None:
        self._shown_for = None
        self._body.replace(row(button("← Home", self._refresh)), drill)
