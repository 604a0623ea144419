"""The one stored result of each submission, what follows from it, and all database access."""
