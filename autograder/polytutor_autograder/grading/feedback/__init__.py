"""What students and markers see of graded work. Nothing that a student wrote can run in it."""
