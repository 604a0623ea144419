"""A student's first minutes, in Chromium."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=90_000)


def run_all(page):
    expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar").first).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    # Until the last cell has run, outputs arrive and move the page.
    last = cell_with(page, "wb.progress()")
    expect(last.locator(".jp-InputPrompt")).to_contain_text(re.compile(r"\d"))


def cell_with(page, text):
    return page.locator(".jp-CodeCell:visible").filter(has_text=text).first


def answer(page, cell, source):
    editor = cell.locator(".cm-content")
    # The editor restores its own selection soon after it gains focus, which undoes that of `fill`.
    editor.click()
    expect(cell.locator(".cm-editor")).to_contain_class("cm-focused")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(source)
    expect(editor).to_have_text(source)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def test_a_lesson_opens_gives_feedback_and_a_slider_moves_its_figure(lab, page):
    # JupyterLab draws only the cells that are in view, so the window holds the whole lesson.
    page.set_viewport_size({"width": 1000, "height": 16_000})
    page.goto(lab.replace("00_home", "01_features"))
    expect(page.get_by_role("heading", name="Features: how a straight-line")).to_be_visible()

    page.goto(lab.replace("00_home", "02_effects"))
    expect(page.get_by_role("heading", name="Effects: what does one more")).to_be_visible()
    run_all(page)
    cell = cell_with(page, 'wb.check("one-unit-change"')
    expect(cell).to_contain_text("Not attempted")
    check = 'wb.check("one-unit-change", {})'.format
    expect(answer(page, cell, check(0.4))).to_contain_text("That is the slope at score 2")
    expect(answer(page, cell, check("0.5^2"))).to_contain_text("a power is written x**2")
    expect(answer(page, cell, check('"7/20"'))).to_contain_text("Correct")

    explorer = cell_with(page, "pt.explore.chord_and_tangent").locator(".polytutor-explorer")
    picture = explorer.locator("img")
    before = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
