"""The error that users are meant to see."""


class TrimError(Exception):
    """There is no answer. Names the cause, the next step and, if there is any, the output."""

    def __init__(self, cause: str, next_step: str = "", output: str = "") -> None:
        super().__init__(cause, next_step, output)
        self.cause = cause
        self.next_step = next_step
        self.output = output

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.cause, self.output.rstrip(), self.next_step)))
