"""What a student presses: help under a verdict, a checklist, and a question answered in place."""

import html
import json
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS
from typing import Any

import ipywidgets

from polytutor.checking import Choice
from polytutor.checking.question import Part
from polytutor.editions.practice import needs_code
from polytutor.study.feedback import card, plain
from polytutor.study.overview import standing_note, unsaved_note
from polytutor.study.posed import Posed, checklist, checklist_text, model_answer, verdicts_text
from polytutor.study.widgets import Page, Stack, button, later, row, show_widget

_COMMENT_WIDTH = 78
_PLACEHOLDERS = {
    "number": "a number, or a sum such as 2.5 * 4 - 1",
    "numbers": "numbers, with commas between",
    "range": "lower end, upper end",
    "expression": "algebra, such as 2x^2 - 1",
    "formula": "response ~ terms",
}
# The browser reports Enter just before it sends the text, and sends no text that is unchanged.
_WAIT_FOR_TEXT_SECONDS = 0.25
_CODE_OR_TABLE = re.compile(r"(?ms)(^```.*?^```$|(?:^\|[^\n]*\n?)+)")
_MAKES_SYMBOLS = re.compile(r"(?m)^.* = sp\.(Symbol|symbols)\(.*\)$")


class Help:
    """The Hint and Solution buttons, and the page on which they answer."""

    def __init__(self, posed: Posed) -> None:
        self._posed, self._hints, self._solution = posed, "", ""
        self.page = Page()
        self._hint_button = button("Hint", self._hint)
        self._solution_button = button("Solution", self._solve)
        self.buttons = [self._hint_button] if posed.question.hints else []
        self.buttons.append(self._solution_button)

    def _hint(self) -> None:
        self._hints = self._posed.hint()
        more = self._posed.hints_seen < len(self._posed.question.hints)
        self._hint_button.description = "Next hint" if more else "Hint"
        self._hint_button.disabled = not more
        self._write()

    def _solve(self) -> None:
        self._solution = self._posed.solution()
        self._solution_button.disabled = True
        self._write()

    def _write(self) -> None:
        self.page.write("\n\n".join(card(text) for text in (self._hints, self._solution) if text))


def show_help(posed: Posed) -> None:
    """Show Hint, Solution and New numbers, under a verdict."""
    help_, place = Help(posed), Stack()
    again = button("New numbers", lambda: place.replace(Drill(more_like(posed))))
    show_widget(Stack(row(*help_.buttons, again), help_.page, place))


def show_checklist(posed: Posed) -> None:
    """Show a checklist to tick, under a model answer."""

    def still() -> str:
        return checklist_text(posed.question, posed.ticked)

    replace_still = show_widget(checklist_to_tick(posed, lambda: replace_still(still())), still())


def checklist_to_tick(posed: Posed, on_tick: Callable[[], object] = lambda: None) -> Stack:
    """A box for each point of a written question's checklist; the ticks are remembered."""
    points = checklist(posed.question)
    boxes = [ipywidgets.Checkbox(point in posed.ticked, indent=False) for point in points]

    def heading() -> str:
        return f"**Tick each point that your answer makes:** {len(posed.ticked)} of {len(points)}."

    def tick(_change: object) -> None:
        posed.tick([point for point, box in zip(points, boxes, strict=True) if box.value])
        tally.write(heading())
        on_tick()

    tally = Page(heading())
    for box in boxes:
        box.observe(tick, "value")
    rows = (row(box, Page(point)) for point, box in zip(points, boxes, strict=True))
    return Stack(tally, *rows).add_class("pt-checklist")


@dataclass(frozen=True)
class Turn:
    """A question in a drill, and the line that stands above it."""

    posed: Posed
    heading: str
    on_pass: Callable[[], object] | None = None
    """Given in a test, which offers no help, and calls this if the question is left unanswered."""


def more_like(posed: Posed) -> Iterator[Turn]:
    """Fresh questions on the same exercise, without end."""
    while True:
        yield Turn(Posed.fresh(posed.learner, posed.place), "New numbers")


class Drill(Stack):
    """Questions one at a time, and `on_end` once they run out."""

    def __init__(self, turns: Iterator[Turn], on_end: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._turns, self._on_end = turns, on_end
        self._advance()

    def _advance(self, focus: bool = False) -> None:
        if turn := next(self._turns, None):
            self.replace(view := QuestionView(turn, lambda: self._advance(focus=True)))
            if focus:
                view.focus_first_box()
        elif self._on_end:
            self._on_end()
        else:
            self.replace(Page(card("That was the last of them.")))


class QuestionView(Stack):
    """One question with boxes to type in or options to press, its diagnosis, help and Next."""

    def __init__(self, turn: Turn, on_next: Callable[[], object]) -> None:
        self._posed, self._turn, self._on_next = turn.posed, turn, on_next
        question = turn.posed.question
        self._readers: dict[str, Callable[[], Any]] = {}
        self._boxes: list[ipywidgets.Text] = []
        self._entered = False
        self._verdict, self._marking = Page(), Stack()
        self._next = button("I don't know" if turn.on_pass else "Next", self._leave)

        in_cell = needs_code(question)
        inputs = [] if in_cell else [self._input(part) for part in question.parts]
        self._check_button = button("Check", self._check, primary=True)
        help_ = Help(turn.posed)
        buttons = [] if in_cell or self._one_press else [self._check_button]
        if (in_cell or self._boxes or question.setup) and not question.written:
            buttons.append(_make_cell_button(_cell_with_prompt(turn.posed), primary=in_cell))
        buttons += [self._next] if turn.on_pass else [*help_.buttons, self._next]
        text = Page(f'<span class="pt-aside">{turn.heading}</span>\n\n{_asking(turn.posed)}')
        super().__init__(text, *inputs, row(*buttons), self._verdict, self._marking, help_.page)
        self.add_class("pt-question")

    def focus_first_box(self) -> None:
        """Let the student type at once, where ipywidgets is new enough to move the cursor."""
        if self._boxes and hasattr(self._boxes[0], "focus"):
            later(0.2, self._boxes[0].focus)

    @property
    def _one_press(self) -> bool:
        """Whether the whole answer is one option, so that pressing it is enough."""
        first, *others = self._posed.question.parts
        return not others and isinstance(first.key, Choice) and not first.key.form.several

    def _input(self, part: Part) -> ipywidgets.Widget:
        if isinstance(part.key, Choice):
            return self._options(part)
        if self._posed.question.written:
            box = ipywidgets.Textarea(rows=5, continuous_update=False, layout={"width": "100%"})
        else:
            box = ipywidgets.Text(
                description=f"{part.name} =",
                placeholder=_PLACEHOLDERS.get(part.key.kind, ""),
                continuous_update=False,
            )
            box.on_msg(self._on_enter)
            box.observe(lambda _: self._check_if_entered(), "value")
        self._boxes.append(box)
        self._readers[part.name] = lambda: box.value
        return row(box)

    def _options(self, part: Part) -> ipywidgets.Widget:
        form = part.key.form
        toggles = [ipywidgets.ToggleButton(description=c) for c in LETTERS[: len(form.options)]]

        def press_only(change: Any) -> None:
            if change.new:
                for other in toggles:
                    other.value = other is change.owner
                if self._one_press:
                    self._check()

        if not form.several:
            for toggle in toggles:
                toggle.observe(press_only, "value")
        self._readers[part.name] = lambda: [t.description for t in toggles if t.value] or None
        return row(ipywidgets.Label(f"{part.name} ="), *toggles)

    def _on_enter(self, _box: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("event") == "submit":
            self._entered = True
            later(_WAIT_FOR_TEXT_SECONDS, self._check_if_entered)

    def _check_if_entered(self) -> None:
        if self._entered:
            self._entered = False
            self._check()

    def _check(self) -> None:
        posed, question = self._posed, self._posed.question
        answers = {name: read() for name, read in self._readers.items()}
        captured = question.capture(answers)
        # In a box a caret is a power, and must not be diagnosed as Python's XOR.
        source = "\n".join(f"{name} = {answer}" for name, answer in answers.items())
        marks = question.mark(captured, source.replace("^", "**"))
        posed.remember(captured, marks)
        lines = [verdicts_text(marks.verdicts)]
        if marks.status == "unmarked":
            lines = [model_answer(question, marks)]
            self._marking.replace(checklist_to_tick(posed))
        elif marks.status == "correct":
            lines.append(standing_note(posed.learner, question.slug))
        elif marks.status == "wrong":
            lines.append(f"To reread: {posed.place.link}")
        lines.append(unsaved_note(posed.learner))
        self._verdict.write(card("\n\n".join(filter(None, lines)), marks.status))
        if posed.history.tried:
            self._next.description = "Next"
        if marks.status == "correct":
            self._check_button.button_style, self._next.button_style = "", "primary"

    def _leave(self) -> None:
        self._posed.learner.catch_up()
        if self._turn.on_pass and not self._posed.history.tried:
            self._turn.on_pass()
        self._on_next()


def _asking(posed: Posed) -> str:
    """The title and prompt, with the data that the answer is worked from or the cell to fill in."""
    question = posed.question
    text = f"**{question.title}**\n\n{question.prompt}"
    if needs_code(question):
        return (
            f"{text}\n\n<details><summary>This answer is code, so it needs a cell. "
            f"To copy that by hand, click here.</summary>\n\n"
            f"```python\n{posed.cell()}\n```\n\n</details>"
        )
    data = _MAKES_SYMBOLS.sub("", question.setup).strip()  # in a box, a letter is a symbol already
    return f"{text}\n\n```python\n{data}\n```" if data else text


def _cell_with_prompt(posed: Posed) -> str:
    """The cell to answer in, with the question as a comment, since the cell outlasts the page."""
    lines = []
    for place, stretch in enumerate(_CODE_OR_TABLE.split(posed.question.prompt)):
        if place % 2:  # Its lines must stay as they are.
            lines += plain(stretch).splitlines()
        else:
            for paragraph in re.split(r"\n\n|\n(?=- )", plain(stretch)):
                lines += textwrap.wrap(paragraph, _COMMENT_WIDTH)
    return "\n".join([*(f"# {line}" for line in lines), posed.cell()])


def _make_cell_button(source: str, primary: bool) -> Page:
    """A button that has JupyterLab add a cell of this source below the one that shows it."""
    steps = ["insert-cell-below", "enter-edit-mode", "replace-selection"]
    arguments = json.dumps({"commands": [f"notebook:{s}" for s in steps], "args": {"text": source}})
    # JupyterLab would take a dollar sign for the start of some maths.
    arguments = html.escape(arguments).replace("$", "&#36;")
    style, label = ("mod-primary", "Make the cell") if primary else ("", "Work it in a cell")
    page = Page(
        f'<div><button class="jupyter-widgets jupyter-button pt-make-cell {style}" '
        'data-commandlinker-command="apputils:run-all-enabled" '
        f'data-commandlinker-args="{arguments}">{label}</button></div>'
    )
    page.add_class("pt-tight")
    return page
