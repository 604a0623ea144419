"""When work is due, and what lateness costs."""
