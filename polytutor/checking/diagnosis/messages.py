"""What a student is told of the causes that remain."""

from polytutor.checking.diagnosis.derived import Cause


def what_was_done(cause: Cause) -> str:
    """The cause's derived slips, in words that follow "if you"."""
    return ", and also ".join(dict.fromkeys(s.words for s in cause.slips if not s.explained))


def _explanation(cause: Cause) -> str:
    sentences = [slip.words for slip in cause.slips if slip.explained]
    if not sentences:
        return f"That is what you get if you {what_was_done(cause)}."
    if len(cause.slips) == 1:
        return sentences[0]
    second = (
        f"You get your answer if you also {what_was_done(cause)}." if what_was_done(cause) else ""
    )
    return f"There seem to be two slips. {' '.join(sentences)} {second}".strip()


def message_for(causes: list[Cause]) -> str:
    """The explanation of one cause, or an offer of several."""
    first, *others = causes
    if not others:
        return _explanation(first)
    if not any(slip.explained for cause in causes for slip in cause.slips):
        return f"That is what you get if you {'; or if you '.join(map(what_was_done, causes))}."
    rest = " ".join(f"*Or:* {_explanation(cause)}" for cause in others)
    return f"More than one slip gives this answer. *Either:* {_explanation(first)} {rest}"
