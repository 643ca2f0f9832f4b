"""Errors of the public surface."""


class UnreadablePhoto(ValueError):
    """The input is not a picture that can be read. The message names the cause."""


class MissingWeights(RuntimeError):
    """The pretrained weights are not on this machine, and could not be downloaded. The message says what to do."""
