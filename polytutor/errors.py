"""The one kind of error that is the user's to mend."""


class InputError(ValueError):
    """Bad input, with a message that names the cause and what to do.

    The commands print it in one line. Any other exception is a bug, and keeps its traceback.
    """
