"""From the gradebook to files: marks and feedback for the LMS, markers' sheets, the report."""
