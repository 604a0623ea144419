"""What lessons.R gives. Run this module, where R is installed, to store its results afresh."""

import json
import subprocess
from pathlib import Path

import polytutor as pt

STORED = Path(__file__).with_name("lessons_r.json")

if __name__ == "__main__":
    trial = pt.datasets.followed_seedlings(6, boost=1).to_csv(index=False).encode()
    script = STORED.with_name("lessons.R")
    STORED.write_bytes(subprocess.check_output(["Rscript", script], input=trial))

R = json.loads(STORED.read_text(encoding="utf-8"))
