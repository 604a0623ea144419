"""From a table of one's own to a curve for each group, with an answer and its cautions."""
