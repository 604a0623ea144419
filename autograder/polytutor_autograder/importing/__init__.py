"""From a downloaded zip or folder to submitted/; `work.import_work` runs the steps."""
