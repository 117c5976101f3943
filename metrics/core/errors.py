"""The errors a user can act on. Their messages are shown as they are, with no traceback."""


class ScorelensError(Exception):
    """Something the user can put right; the message says how."""


class InputError(ScorelensError, ValueError):
    """A file, setting or argument that cannot be used."""


class UnavailableError(ScorelensError):
    """A model, endpoint, worker or database that cannot be reached."""
