"""The wheel, installed outside the checkout, and JupyterLab started from it."""

import os
import re
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import ROOT


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The scripts folder of a new environment that has the wheel, and borrows our libraries."""
    home = tmp_path_factory.mktemp("wheel")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home],
        cwd=ROOT,
        check=True,
    )
    subprocess.run([*uv, "venv", "--python", sys.executable, home / "env"], check=True)
    paths = sysconfig.get_paths("venv", vars={"base": home / "env"})
    [wheel] = home.glob("*.whl")
    subprocess.run(
        [*uv, "pip", "install", "--no-deps", "--python", home / "env", wheel], check=True
    )
    # A folder named in a .pth file lends its packages, but not its own link to the checkout.
    (Path(paths["purelib"]) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for folder in ("share", "etc"):
        (home / "env" / folder).symlink_to(Path(sys.prefix) / folder)
    return Path(paths["scripts"])


@pytest.fixture
def lab(installed, tmp_path):
    """A context in which `polytutor start` serves one workbook folder, at the link it gives."""
    private = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | private
    # As after `.venv/bin/polytutor start`, the command is not on PATH.
    environment |= {"BROWSER": "true", "PATH": os.defpath, "SHELL": "/bin/sh"}
    # It is about noon there, since at midnight reviews would fall due in mid-journey.
    environment["TZ"] = f"UTC{time.gmtime().tm_hour - 12:+d}"

    @contextmanager
    def serving():
        server = subprocess.Popen(
            [installed / "polytutor", "start", "mes leçons"],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        link = re.compile(r"http://127\.0\.0\.1:\d+/\S*token=\w{32,}")
        try:
            yield next(filter(None, map(link.search, server.stdout)))[0]
        finally:
            server.terminate()
            server.communicate(timeout=60)

    return serving
