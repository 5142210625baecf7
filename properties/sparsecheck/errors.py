"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad usage, a bad file or a target that does not load. Commands print the message and exit with 2."""
