"""`python -m polytutor`, for where the `polytutor` command is not on the PATH."""

from polytutor.cli import main

if __name__ == "__main__":
    main()
