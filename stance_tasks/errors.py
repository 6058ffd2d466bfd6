"""The error that users see."""


class StanceError(Exception):
    """A problem the user can fix. Its message names the place, the cause and the fix."""
