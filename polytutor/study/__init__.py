"""What a student touches: workbooks, papers and their feedback."""
