"""Runs the commands that case papers show in R itself, and stores what R prints.

python -m tests.cases.r_sessions [DRAWS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from polytutor import cases

STORED = Path(__file__).with_suffix(".json")
# R's glm stops early, with standard errors from the step before; a second fit goes on to the end.
CONVERGED = """glm <- function(formula, family, data) {
  first <- stats::glm(formula, family, data, control = list(epsilon = 1e-13))
  do.call(stats::glm, list(formula, family, data, start = coef(first)))
}"""


def lines_shown(case):
    return "\n".join(task.exhibit.session for task in case.tasks).splitlines()


def lines_from_r(case):
    with tempfile.TemporaryDirectory() as folder:
        script = [CONVERGED]
        for name, table in case.tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
            script.append(f'{name} <- read.csv("{name}.csv")')
        for line in lines_shown(case):
            if line.startswith("> "):
                script += [f"writeLines({json.dumps(line)})", line[2:]]
        Path(folder, "case.R").write_text("\n".join(script), encoding="utf-8")
        printed = subprocess.check_output(
            ["env", "LC_ALL=C.UTF-8", "Rscript", "case.R"], cwd=folder, encoding="utf-8"
        )
    return [line.rstrip() for line in printed.splitlines()]


def lines_not_from(printed, case):
    """The first line shown that R did not print in that order, and all after it."""
    remaining = iter(printed)
    return [line for line in lines_shown(case) if line not in remaining]


if __name__ == "__main__":
    draws = range(int(sys.argv[1]) if sys.argv[1:] else 3)
    sessions = {}
    for name in cases.TITLES:
        for number in draws:
            case = cases.load(name, number)
            sessions[f"{name} {number}"] = printed = lines_from_r(case)
            if different := lines_not_from(printed, case):
                print(f"{name} {number} differs from R at: {different[0]}")
    STORED.write_text(json.dumps(sessions, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
