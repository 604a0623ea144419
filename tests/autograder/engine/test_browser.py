"""In Chromium: Formgrader takes a mark, and no student's script runs there or in feedback."""

import base64
import contextlib
import io
import os
import re
import socket
import subprocess
import sys
import time

import pytest
from nbformat.v4 import new_markdown_cell, new_raw_cell
from PIL import Image

from polytutor_autograder.grading.batch import grade
from tests.autograder.engine.classes import FULL, Paper, by_student, copy_of, page_of, put
from tests.autograder.helpers import command, nbgrader_gradebook

RUN = "window.ran=1"
TAGS = f'<script>{RUN}</script><img src=x onerror="{RUN}"><svg onload="{RUN}"></svg>'
MARKDOWN = rf"""{TAGS}

</div></textarea>{TAGS} [link](javascript:{RUN}) <a href="files/javascript:{RUN}">link</a>
<iframe srcdoc="{RUN}"></iframe> <style>body {{ display: none }}</style>
<math><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;img src=1 onerror={RUN}&gt;">

$\href{{javascript:{RUN}}}{{x}}$ $\text{{{TAGS}}}$ `{TAGS}`
![](attachment:bad.png) ![](attachment:no)
"""
OUTPUTS = f"""
from IPython.display import display
tags = {TAGS!r}
for mime in "text/html text/markdown text/latex text/plain image/svg+xml".split():
    display({{mime: tags}}, raw=True)
display({{"application/javascript": {RUN!r}}}, raw=True)
display({{"image/png": b"x"}}, metadata={{"image/png": {{"width": ">" + tags}}}}, raw=True)
print(tags)
raise type(tags, (Exception,), {{}})(tags)
"""
ACTIVE = """root => [...root.querySelectorAll("*")].filter(element =>
    element.matches("script, iframe, svg, style, object, embed, [href^='javascript' i]")
    || element.getAttributeNames().some(name => name.startsWith("on"))).map(e => e.outerHTML)"""


def photo():
    file = io.BytesIO()
    Image.new("RGB", (37, 20)).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


@pytest.fixture(scope="module")
def graded(course_template, tmp_path_factory):
    course = copy_of(course_template, tmp_path_factory.mktemp("browser"))
    paper = Paper(course.assignment("hw1"))
    paper.write("t-written-answer", "It bends: $\\frac{a}{b}$ ![](attachment:photo.png)")
    paper["t-written-answer"].attachments = {"photo.png": {"image/png": photo()}}
    paper["t-number-answer"].metadata.nbgrader.points = TAGS
    paper.book.metadata.update(title=TAGS, widgets={"state": TAGS})
    markdown = new_markdown_cell(MARKDOWN, attachments={"bad.png": {"image/png": f'">{TAGS}'}})
    raw = new_raw_cell(TAGS, metadata={"format": "text/html", "tags": ["x"]})
    paper.insert("t-number-test", markdown, raw, OUTPUTS, f"%%html\n{TAGS}")
    paper.write("t-formula-answer", f"t_model = {TAGS!r}")
    put(
        course,
        "ada",
        {"<img src=x onerror=ran=1>.ipynb": paper, "hw1.ipynb": Paper(paper.assignment, False)},
    )
    grade(course, "hw1")
    return course


@contextlib.contextmanager
def formgrader(course, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--ip=127.0.0.1", f"--port={port}", "--allow-root", "--IdentityProvider.token=test"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options, "--ServerApp.port_retries=0"],
        cwd=course.root,
        env=os.environ | {"HOME": str(home), "JUPYTER_RUNTIME_DIR": str(home)},
    )
    try:
        while not list(home.glob("jpserver-*.json")):
            assert server.poll() is None
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def test_feedback_is_whole_offline_and_runs_nothing_even_without_its_policy(graded, page):
    requests = []
    page.route("**/*", lambda route: (requests.append(route.request.url), route.abort()))
    html, policies = re.subn("<meta http-equiv.*default-src 'none'.*", "", page_of(graded, "ada"))
    assert policies == 1
    page.set_content(html)
    assert page.evaluate("window.ran") is None
    assert page.locator("body").evaluate(ACTIVE) == []
    assert requests == []
    assert page.locator("#t-written mfrac").bounding_box()["height"] > 10
    assert page.locator("#t-written img").evaluate("image => image.naturalWidth") == 37
    assert page.locator("#t-plot img").evaluate("image => image.naturalWidth") > 100


def test_formgrader_runs_nothing_and_takes_a_mark_that_the_export_shows(
    graded, page, tmp_path, monkeypatch
):
    with nbgrader_gradebook(graded) as book:
        submission = book.find_submission_notebook("hw1", "hw1", "ada").id
    with formgrader(graded, tmp_path) as address:
        # Formgrader's page asks the web for MathJax.
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.request.get(f"{address}/lab?token=test")
        page.goto(f"{address}/formgrader/submissions/{submission}/")
        page.wait_for_load_state("networkidle")
        assert page.locator("#t-number-test").get_attribute("placeholder") == "2"
        for field, text in {"#t-written-answer": "1.5", "#t-written-answer-comment": "Hm"}.items():
            page.fill(field, text)
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).blur()
        assert page.evaluate("window.ran") is None
        assert page.locator("#notebook-container").first.evaluate(ACTIVE) == []
        page.screenshot(path=tmp_path / "formgrader.png", full_page=True)

    result = by_student(graded)["ada"]
    assert (result.status, result.score) == ("graded", FULL - 1 + 1.5)
    assert result.exercises["t-written"].comment == "Hm"
    monkeypatch.chdir(graded.root)
    command("export", "hw1", "-o", "marks.csv")
    assert "ada,graded,12.5,14" in (graded.root / "marks.csv").read_text("utf-8-sig")
