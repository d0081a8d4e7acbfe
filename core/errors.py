"""The errors that users see."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message says what, where and what to do."""


class NotFoundError(InputError):
    """A link or id that names nothing."""
