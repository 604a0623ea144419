"""Making nbgrader's own commands, and Formgrader's buttons, use the engine.

The course's nbgrader_config.py calls `configure`, which names its plug-ins without importing
them: the file is also read by commands that have no use for nbgrader's slow imports.
"""

from typing import Any


def configure(c: Any) -> None:
    """Have `autograde` and `generate_feedback` hand polytutor's assignments to the engine."""
    c.Autograde.exporter_class = "polytutor_autograder.plugins.exporters.Autograding"
    c.GenerateAssignment.exporter_class = "polytutor_autograder.plugins.releasing.Releasing"
    c.GenerateFeedback.exporter_class = "polytutor_autograder.plugins.exporters.Feedback"
    ours = "polytutor_autograder.plugins.formgrader"
    c.HTMLExporter.preprocessors = [f"{ours}.MarkersNotes"]
    c.ExchangeFactory.setdefault("release_feedback", f"{ours}.ReleaseFeedback")
