"""What an instructor sets: a new course, an assignment and its release, and amendments to it."""
