"""Errors in what a user gave us. They are shown as one line, with no traceback, and exit status 2."""


class InputError(Exception):
    """Its message says what is wrong and what to change."""


class SourceError(InputError):
    """A fault at one place in a file."""

    def __init__(self, path: str, line: int, column: int, message: str) -> None:
        super().__init__(path, line, column, message)
        self.path, self.line, self.column, self.message = path, line, column, message

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.message}"


class OutsideSubsetError(SourceError):
    """The code is not in our language. It may still be valid Swift, which only a Swift compiler can tell."""
