"""The errors that users are meant to see: each names the place and the remedy."""


class BayesatError(Exception):
    """The command line prints these as one short message and exits with status 2."""


class InputError(BayesatError, ValueError):
    """A file, name or option is wrong."""


class LimitError(BayesatError):
    """The input is well formed, but past a stated limit of size or memory."""
