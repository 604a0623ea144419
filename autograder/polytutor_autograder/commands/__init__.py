"""One module for each command of `polytutor-course`; heavy imports go inside the functions."""
