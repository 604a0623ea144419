"""From the gradebook to files for the LMS: the marks, its own sheet filled in, the feedback."""
