class UserError(ValueError):
    """A mistake in what the user gave us. Commands print its message without a traceback."""
