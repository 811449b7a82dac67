"""Failures whose message tells the user what went wrong and what to do."""


class MavexError(Exception):
    """An expected failure. Commands print it without a traceback."""


class InvalidInputError(MavexError):
    """A photo, question or candidate list was refused."""


class UnavailableError(MavexError):
    """The server cannot be reached, or is overloaded."""
