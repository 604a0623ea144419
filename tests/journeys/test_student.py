"""A student's first sitting and their second, in Chromium, with the server restarted between."""

import re

import pytest

from polytutor.checking.vetting import draw
from polytutor.study.places import Place

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=90_000)

LESSON = "Effects: what does one more"


def visible(locator):
    return locator.locator("visible=true").first


def button(within, name):
    return visible(within.get_by_role("button", name=name))


def cell_with(page, text):
    return page.locator(".jp-CodeCell:visible").filter(has_text=text).first


def menu(page, *path):
    for name in path:
        visible(page.locator(".lm-MenuBar, .lm-Menu").get_by_text(name, exact=True)).click()


def question(within, text):
    """The question that holds this text; the one before it may still be on its way out."""
    return visible(within.locator(".pt-question").filter(has_text=text))


def run_all(page, heading):
    """Run the notebook in front, which has this heading, to its end."""
    expect(visible(page.get_by_role("heading", name=heading))).to_be_visible()
    # Cells are drawn a few at a time, so the last is known by its code and not by its place.
    last = cell_with(page, re.compile(r"wb\.progress\(\)|pt\.home\(\)")).locator(".jp-InputPrompt")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    expect(
        visible(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]"))
    ).to_be_visible()
    # Otherwise an earlier run's number and outputs could be taken for this one's.
    menu(page, "Edit", "Clear Outputs of All Cells")
    expect(last).to_have_text("[ ]:")
    menu(page, "Run", "Run All Cells")
    expect(last).to_contain_text(re.compile(r"\d"))


def save(page, name):
    with page.expect_response(lambda reply: reply.request.method == "PUT" and name in reply.url):
        menu(page, "File", "Save Notebook")


def answer(page, cell, source):
    """Put code in a cell and run it to its end; the result is where its outputs are."""
    editor, prompt = cell.locator(".cm-content"), cell.locator(".jp-InputPrompt")
    earlier = re.escape(prompt.text_content())
    # The editor restores its own selection soon after it gains focus, which undoes that of `fill`.
    editor.click()
    expect(cell.locator(".cm-editor")).to_contain_class("cm-focused")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(source)
    expect(editor).to_have_text(source.replace("\n", ""))
    page.keyboard.press("Control+Enter")
    expect(prompt).to_have_text(re.compile(rf"^(?!{earlier})\[\d+\]:"))
    return cell.locator(".jp-Cell-outputArea")


def work_a_lesson(page):
    visible(page.get_by_role("link", name="2. Effects")).click()
    run_all(page, LESSON)
    cell, check = cell_with(page, 'wb.check("one-unit-change"'), 'wb.check("one-unit-change", {})'
    expect(cell).to_contain_text("Not attempted")
    expect(answer(page, cell, check.format("0.5^2"))).to_contain_text("a power is written x**2")
    expect(answer(page, cell, check.format(0.4))).to_contain_text("That is the slope at score 2")
    button(cell, "Hint").click()
    expect(cell).to_contain_text("Hint 1 of 2")
    button(cell, "New numbers").click()
    box = cell.locator(".pt-question input").first
    box.fill("12345")
    box.press("Enter")
    expect(question(cell, re.compile(r"Read as \[?12345"))).to_be_visible()
    # After practice the lesson's own cell still counts.
    expect(answer(page, cell, check.format('"7/20"'))).to_contain_text("Correct")

    # A function is practised in a cell, which is made below and knows its own numbers.
    asking = cell_with(page, "matching-slope")
    answer(page, asking, 'pt.workbook(1).again("mean-function")  # in matching-slope')
    button(asking, re.compile("Make the cell|Work it in a cell")).click()
    made = asking.locator("xpath=following-sibling::*[1]")
    expect(made).to_contain_text('seed="round 1 0"')
    fresh = draw(Place.of("mean-function").exercise, "round 1 0")
    source = "\n".join(made.locator(".cm-line").all_text_contents())
    expect(answer(page, made, source.replace(fresh.stub, fresh.solution))).to_contain_text(
        "Correct"
    )

    # Run All goes past an error, with the `again` cell reused for something else.
    answer(page, asking, 'wb.check("matching-slope", 3.5)')
    slope = cell_with(page, 'wb.check("slope-at-a-score"')
    expect(answer(page, slope, 'wb.check("slope-at-a-score", 0.6 - 0.1x)')).to_contain_text(
        "Syntax"
    )
    run_all(page, LESSON)
    expect(cell_with(page, "wb.progress()")).to_contain_text("2 of 11 marks")
    expect(cell_with(page, "wb.progress()")).to_contain_text("Its cell ends in an error")
    expect(cell_with(page, 'seed="round 1 0"')).to_contain_text("Correct")

    explorer = cell_with(page, "pt.explore.chord_and_tangent")
    picture = explorer.locator(".polytutor-explorer img")
    before = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
    expect(explorer.locator("img:visible")).to_have_count(1)
    save(page, "02_effects")


def use_the_terminal(page):
    with page.expect_websocket(lambda socket: "terminals" in socket.url):
        menu(page, "File", "New", "Terminal")
    page.locator(".jp-Terminal .xterm-screen").click()
    page.keyboard.type("polytutor exam 2 -o from_terminal\n")
    expect(page.locator(".jp-DirListing")).to_contain_text("from_terminal")


def sit_a_paper(page):
    button(page, "Make this paper").click()
    visible(page.get_by_role("link", name="open exam_1.ipynb")).click()
    run_all(page, "Practice paper")
    shown = answer(page, page.locator(".jp-CodeCell:visible").nth(1), "wb.solution(1)")
    expect(shown).to_contain_text("Working")
    expect(shown).not_to_contain_text("wb.again")
    button(page, "Mark my paper").click()
    marks = cell_with(page, "wb.progress()")
    expect(visible(marks.get_by_text("were given automatically"))).to_be_visible()
    marks.get_by_role("checkbox").first.check()
    expect(visible(marks.get_by_text("You have ticked 1 of"))).to_be_visible()
    button(marks, "Retry the").click()
    expect(marks).to_contain_text("Retry 1 of")


def test_the_workbook_teaches_and_remembers_across_a_restart(lab, page):
    # JupyterLab draws only the cells that are in view, so the window holds a whole lesson.
    page.set_viewport_size({"width": 1000, "height": 12_000})
    with lab() as link:
        page.goto(link)
        run_all(page, "your home page")
        expect(visible(page.get_by_role("link", name="Start lesson 1"))).to_be_visible()
        button(page, "Take the placement test").click()
        for number in (1, 2, 3):
            button(question(page, f"Question {number} of"), "I don't know").click()
        expect(visible(page.get_by_text("0 of 3 right"))).to_be_visible()
        work_a_lesson(page)
        use_the_terminal(page)
        page.goto("about:blank")

    with lab() as link:
        page.goto(link.replace("00_home", "02_effects") + "&reset")
        explorer = cell_with(page, "pt.explore.chord_and_tangent")
        expect(explorer.get_by_text("model not found")).to_be_attached()
        expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
        expect(visible(explorer.locator("img"))).to_be_visible()
        expect(cell_with(page, 'wb.check("one-unit-change"')).to_contain_text("Correct")

        page.goto(link + "&reset")
        run_all(page, "your home page")
        expect(visible(page.get_by_role("link", name="Carry on with lesson 2"))).to_be_visible()
        button(page, re.compile("^Practice$")).click()
        button(question(page, "Question 1"), "Next").click()
        expect(question(page, "Question 2")).to_be_visible()
        button(page, "← Home").click()
        sit_a_paper(page)
