import pytest

from polytutor.checking import Choice, Mistake, Written

OPTIONS = ["`y ~ x^2`", "`y ~ x + I(x^2)`", "`y ~ x + i(x^2)`", "Bad"]
ONE = Choice("B", options=OPTIONS)
PARTS = ["the intercept", "fitted values", "slope, at zero", "cubic coefficient"]
ALL = Choice(["A", "C"], options=PARTS)


@pytest.mark.parametrize(
    "answer", ["(B)", "b)", "B.", "option b", "y~x+I(x^2)", "B: y ~ x + I(x^2)", {"b"}, "'B'"]
)
def test_one_option_in_any_spelling(answer):
    assert ONE.judge(answer).status == "correct"


@pytest.mark.parametrize(
    "answer", ["A and C", "ca", "A & C", "a;c", {"C", "A"}, ("a", "Slope, at zero."), ["A, C"]]
)
def test_several_options_in_any_spelling(answer):
    assert ALL.judge(answer).status == "correct"


@pytest.mark.parametrize("answer", ["E", "A or B", "A: y ~ x + I(x^2)", ["A", "B"], [], 2, "()"])
def test_not_a_choice(answer):
    assert ONE.judge(answer).status == "unreadable"


def test_an_options_text_comes_before_the_letters_it_is_spelled_with():
    assert ONE.judge("bad").read_as == "D"


def test_a_letter_comes_before_an_option_that_reads_the_same():
    key = Choice("B", options=["B", "A"])
    assert key.judge(key.text).status == "correct"


def test_true_and_false_pick_options_with_those_words():
    key = Choice("A", options=["True", "False"])
    assert [key.judge(answer).status for answer in (True, False)] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("answer", "name"),
    [("A", "C"), ("C", "A"), ("ABC", "B"), ("ABCD", "B"), ("BD", "both"), ("AC", None)],
)
def test_the_first_option_wrongly_picked_or_left_out_names_the_mistake(answer, name):
    mistakes = [Mistake(letter, f"About {letter}.", Choice(letter, PARTS)) for letter in "DCBA"]
    mistakes.append(Mistake("both", "About both.", Choice(["B", "D"], PARTS)))
    verdict = ALL.judge(answer, mistakes)
    assert (verdict.mistake, verdict.message) == (name, f"About {name}." if name else "")


def test_the_form_does_not_tell_how_many_options_apply():
    assert Choice(["B"], options=PARTS).form == ALL.form


@pytest.mark.parametrize(("letters", "options"), [("E", PARTS), ("A", ["x", "x"]), ([], PARTS)])
def test_a_bad_key_is_refused(letters, options):
    with pytest.raises(ValueError, match="choice"):
        Choice(letters, options=options)


def test_a_written_answer_is_left_unmarked_and_the_model_is_kept_back():
    key = Written("The curve flattens.", checklist=["Says that it flattens"])
    verdict = key.judge("It <b>rises</b> less.")
    assert (verdict.status, verdict.credit, verdict.read_as) == ("unmarked", 0, "3 words")
    assert "flattens" not in verdict.message + str(key.form.to_data())
    statuses = [key.judge(answer).status for answer in ("\n...\n", "YOUR ANSWER HERE", 3)]
    assert statuses == ["blank", "blank", "unreadable"]
