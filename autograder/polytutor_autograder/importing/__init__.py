"""From a download or a class list into the course; `importer` runs the steps, in order."""
