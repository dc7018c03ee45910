"""What can go wrong, sorted by what the caller can do about it."""


class Error(Exception):
    """Why there is no answer. The message names the cause and, where there is one, the remedy."""


class RequestError(Error, ValueError):
    """The request is malformed, or asks for something that does not exist."""


class TooBigError(Error):
    """The job needs more memory than is allowed."""


class TimeLimitError(Error):
    """The `time_limit` came before the end."""


class DeviceError(Error):
    """There is no such device, or it failed."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DamagedError(Error):
    """A file is foreign, too new, cut short or corrupt."""


class MismatchError(Error):
    """Two routes to one number disagreed, so neither is reported."""
