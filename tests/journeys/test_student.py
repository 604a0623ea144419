"""A student's first minutes, in Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=90_000)


def run_all(page):
    expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar").first).to_contain_text("Idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()


def cell_with(page, text):
    """The code cell that holds the text; JupyterLab draws only the cells that are in view."""
    cell = page.locator(".jp-CodeCell:visible").filter(has_text=text).first
    page.locator(".jp-Notebook:visible").hover()
    page.mouse.wheel(0, -100_000)
    for _ in range(200):
        if cell.count():
            break
        page.mouse.wheel(0, 400)
        page.wait_for_timeout(150)
    cell.scroll_into_view_if_needed()
    return cell


def answer(page, cell, source):
    cell.locator(".cm-content").fill(source)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def test_a_lesson_opens_gives_feedback_and_a_slider_moves_its_figure(lab, page):
    page.goto(lab)
    expect(page.get_by_role("heading", name="Features: how a straight-line")).to_be_visible()

    page.goto(lab.replace("01_features", "02_effects"))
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
