"""The one error that users see."""


class InputError(Exception):
    """Something the user gave cannot be used. The text names the cause, then the remedy.

    It may quote a cell, so it is shown to the user and never logged.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
