"""Runs every benchmark, or those named, each in a process of its own."""

import compileall
import subprocess
import sys

ALL = [
    "commands",
    "feedback",
    "tutor",
    "diagnosis",
    "drawing",
    "explorers",
    "algebra",
    "formulas",
    "tables",
    "accuracy",
    "fits",
    "models",
    "sandbox",
    "grading",
    "term",
    "lms",
]

for package in ("polytutor", "autograder"):
    compileall.compile_dir(package, quiet=1)
for name in sys.argv[1:] or ALL:
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
