"""What a plugin implements in order to offer a model to `--review`."""

from __future__ import annotations

from abc import ABC, abstractmethod

from git_trim.environment import Plugin


class ReviewModel(Plugin, ABC):
    """Carries text to a model and back. git trim writes the prompt and reads the answer."""

    max_chars: int = 200_000  # The longest message. A larger change is sent in parts.

    @abstractmethod
    def ask(self, instructions: str, message: str) -> str:
        """The model's answer; raise TrimError if there is none.

        The message quotes the change, which may be a stranger's, so give the model no tools.
        """

    def identity(self) -> str:
        """Changes whenever another model would answer. Answers are cached under it."""
        return repr((self.name, self.options.get("model")))
