"""The fork server and the process in which a submission runs. The grader imports none of it."""
