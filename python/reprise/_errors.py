"""The exceptions and the warning. The extension raises the first two by these names."""


class InputError(ValueError):
    """The data or a setting is at fault. The message gives the cause."""


class Unavailable(RuntimeError):
    """The device cannot do the job: there is no GPU, say, or it has too little memory. The CPU may still do it."""


class FitWarning(UserWarning):
    """A subtraction has finished, but its result may mislead."""
