"""The foot of a paper in Jupyter: a button that marks it, the marks, and a retry of the misses."""

from collections.abc import Callable, Iterator, Sequence

from polytutor.study import reports
from polytutor.study.controls import Drill, Turn, checklist_to_tick
from polytutor.study.entry import Entry
from polytutor.study.feedback import card
from polytutor.study.places import home_link
from polytutor.study.posed import Posed
from polytutor.study.widgets import Page, Stack, button, row, show_widget


class MarkedPaper:
    """Shows what is unfinished, and a button, until the paper is marked, which calls `hand_in`."""

    def __init__(self, entries: Sequence[Entry], hand_in: Callable[[], object]) -> None:
        self._entries, self._hand_in = entries, hand_in
        self._total, self._marked = Page(), False
        self._body = Stack(self._total, row(button("Mark my paper", self.mark, primary=True)))
        self.refresh()
        still = card("To mark the paper, choose *Run > Run All Cells*.")
        self._replace_still = show_widget(self._body, still)

    def refresh(self) -> None:
        """Say what is unfinished now, if the paper has yet to be marked."""
        if not self._marked:
            advice = (
                "Marking shows the answers, and counts only cells that have run since you opened "
                "the paper. To be sure, choose *Run > Run All Cells* first."
            )
            self._total.write(card(f"{reports.unfinished(self._entries)}\n\n{advice}"))

    def mark(self) -> str:
        """Show the marks, and return them as Markdown."""
        self._hand_in()
        self._total, self._marked, retry = Page(), True, Stack()
        parts = [self._total]
        for entry in self._entries:
            parts.append(Page(reports.marked_question(entry)))
            if entry.question.written:
                parts.append(checklist_to_tick(entry.own, self._add_up))
        offers = [Page(home_link(self._entries[0].own.learner))]
        if misses := self._misses():
            label = f"Retry the {len(misses) if len(misses) > 1 else 'one'} that I missed"
            start = button(label, lambda: retry.replace(Drill(_retries(misses))), primary=True)
            offers.insert(0, start)
        self._body.replace(*parts, row(*offers), retry)
        return self._add_up()

    def _misses(self) -> list[Entry]:
        """The missed questions that can be asked again; a case paper's tasks have no variants."""
        return [
            entry
            for entry in self._entries
            if entry.question.slug == entry.own.place.slug
            and not entry.question.written
            and entry.marks.status != "correct"
        ]

    def _add_up(self) -> str:
        """Bring the total, and what a saved notebook will show, up to date."""
        total = card(reports.paper_total(self._entries))
        whole = f"{total}\n\n{reports.paper_report(self._entries)}"
        self._total.write(total)
        self._replace_still(whole)
        return whole


def _retries(misses: Sequence[Entry]) -> Iterator[Turn]:
    for place, entry in enumerate(misses, start=1):
        heading = f"Retry {place} of {len(misses)} · Question {entry.number}, with new numbers"
        yield Turn(Posed.fresh(entry.own.learner, entry.own.place), heading)
