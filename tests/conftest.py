import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"

ROOT = Path(__file__).parent.parent


def unavailable(reason):
    """Skip the test, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def no_open_figures():
    """Keep one test's figures from another, whichever of them share a process."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if os.environ.get("POLYTUTOR_NO_SHARED"):
        pytest.skip("POLYTUTOR_NO_SHARED is set")
    if not folder.is_dir():
        unavailable("the reference folder ../shared is absent")
    return folder


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        unavailable("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(90_000)
        yield page
        browser.close()
