"""The tutor's memory and judgement: what a student has done, knows, and should do next."""
