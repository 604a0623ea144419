"""From the lessons that an instructor names to a released notebook and its frozen keys."""
