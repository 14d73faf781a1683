from collections.abc import Sequence


class Error(RuntimeError):
    """The base of everything that vicinal raises."""


class InvalidArgument(Error, ValueError):
    """An argument that the host can see to be wrong."""


class CaptureError(Error):
    """A call that cannot be captured as it stands. The capture is still intact."""


class BackendError(Error):
    """An unusable GPU, or a failed launch."""


class DeviceFault(Error):
    """What only the device can see to be wrong. After an overflow, `needed` is the width or length that would do."""

    def __init__(self, message: str, needed: int = 0) -> None:
        super().__init__(message)
        self.needed = needed


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    """The place of `value` among the choices."""
    if value not in choices:
        raise InvalidArgument(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices.index(value)


def at_least(lowest: int, name: str, value: int) -> int:
    if value < lowest:
        raise InvalidArgument(f"{name} is {value}, but must be at least {lowest}")
    return value
