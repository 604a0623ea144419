"""How ready a student is for the exam. The aims are our own, and are no exam's pass mark."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from polytutor.tutor.learner import Learner
from polytutor.tutor.record import Event
from polytutor.tutor.skills import SKILLS

PAPER, CASE = "paper", "case"  # begin the names of the two kinds of paper
AIM = 0.7
RECENT = timedelta(days=30)
LATEST_PAPERS = 2


@dataclass(frozen=True)
class Evidence:
    """One measure of readiness; there is none of it while `out_of` is 0."""

    subject: str
    score: float
    out_of: float
    aim: str

    @property
    def enough(self) -> bool:
        """Whether the aim is met."""
        return self.out_of > 0 and self.score / self.out_of >= AIM


def evidence(learner: Learner, today: date) -> list[Evidence]:
    """Mastery, and the marks of the latest papers of each kind that were sat in the last month."""
    recent = [paper for paper in learner.papers.values() if today - paper.time.date() <= RECENT]
    papers, case_papers = (
        [paper for paper in recent if paper.question.startswith(kind)][-LATEST_PAPERS:]
        for kind in (PAPER, CASE)
    )
    ticked = {name for _, name in learner.checklists}
    self_marked = [paper for paper in case_papers if paper.question in ticked]
    names = {paper.question for paper in self_marked}
    ticks = sum(event.score for event in learner.checklists.values() if event.question in names)
    mastered = sum(learner.skills[skill].level == "mastered" for skill in SKILLS)
    aim = f"aim for {AIM:.0%}"
    return [
        Evidence("Skills mastered", mastered, len(SKILLS), f"unaided on separate days; {aim}"),
        Evidence("Practice papers", *_total(papers), f"your last two this month; {aim}"),
        Evidence(
            "Written answers in case papers",
            ticks,
            sum(paper.written for paper in self_marked),
            f"marked by you; {aim}",
        ),
        Evidence("Marking others' answers", *_total(case_papers), f"in case papers; {aim}"),
    ]


def verdict(found: Sequence[Evidence]) -> str:
    """What the evidence comes to, in a sentence."""
    if all(each.enough for each in found):
        return "On this course's topics, yes: every aim is met."
    if missing := sum(not each.out_of for each in found):
        return f"Too early to say: no evidence on {missing} of these {len(found)} measures."
    return f"Not yet: {sum(each.enough for each in found)} of these {len(found)} aims are met."


def _total(papers: Sequence[Event]) -> tuple[float, float]:
    return sum(paper.score for paper in papers), sum(paper.out_of for paper in papers)
