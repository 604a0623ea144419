"""Making nbgrader's own commands, and Formgrader's buttons, use the engine.

The course's nbgrader_config.py calls `configure`, which names its plug-ins without importing
them: the file is also read by commands that have no use for nbgrader's slow imports.
"""

import sys
from typing import Any


def configure(c: Any) -> None:
    """Have nbgrader hand polytutor's assignments to the engine, and show markers their keys."""
    c.Autograde.exporter_class = "polytutor_autograder.plugins.exporters.Autograding"
    c.GenerateAssignment.exporter_class = "polytutor_autograder.plugins.exporters.Releasing"
    c.GenerateFeedback.exporter_class = "polytutor_autograder.plugins.exporters.Feedback"
    ours = "polytutor_autograder.plugins.formgrader"
    c.HTMLExporter.preprocessors = [f"{ours}.MarkersNotes"]
    # A default and not a setting, which would displace a hub's own exchange, set up elsewhere.
    if exchange := sys.modules.get("nbgrader.exchange"):
        exchange.ExchangeFactory.release_feedback.default_value = f"{ours}.ReleaseFeedback"
