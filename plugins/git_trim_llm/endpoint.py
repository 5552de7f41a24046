"""A model behind an OpenAI-compatible chat endpoint."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from git_trim import ReviewModel, TrimError

_OPENAI = "https://api.openai.com/v1"
_UNREACHABLE = httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol
_ATTEMPTS = 3
_LONGEST_WAIT = 120
# Ollama reads 4,096 tokens unless its owner says otherwise, and drops the rest in silence.
_OLLAMA_PORT = ":11434"
_OLLAMA_CHARACTERS = 6000
_CHECK_THE_SETUP = (
    "Check the options 'url' and 'model'. GIT_TRIM_LLM_KEY is sent only to "
    "GIT_TRIM_LLM_URL, and OPENAI_API_KEY only to OPENAI_BASE_URL or OpenAI."
)
_SEND_LESS = "Lower the option 'max_chars', or give the model a larger context."


def key_for(url: str) -> str | None:
    """The key that the user's own variables tie to `url`.

    Options may come from a stranger's settings file, so none of them can pick a key or its host.
    """
    homes = {
        "GIT_TRIM_LLM_KEY": os.environ.get("GIT_TRIM_LLM_URL", ""),
        "OPENAI_API_KEY": os.environ.get("OPENAI_BASE_URL") or _OPENAI,
    }
    for name, home in homes.items():
        key = os.environ.get(name, "").strip()
        if key and home.rstrip("/") == url:
            return key
    return None


class Endpoint(ReviewModel):
    name = "llm"
    option_names = frozenset({"url", "model", "timeout", "max_chars"})

    def __init__(self, options: Mapping[str, str] | None = None) -> None:
        super().__init__(options)
        if url := os.environ.get("GIT_TRIM_LLM_URL") or os.environ.get("OPENAI_BASE_URL"):
            self.options.setdefault("url", url)
        self._url = self.required("url").rstrip("/")
        if not self._url.startswith(("http://", "https://")):
            raise self.bad_option("url", "an address that starts with http:// or https://")
        self._model = self.required("model")
        usual = _OLLAMA_CHARACTERS if _OLLAMA_PORT in self._url else 60_000
        self.max_chars = int(self.number("max_chars", usual))
        self._key = key_for(self._url)
        headers = {}
        if self._key:
            if not (self._key.isascii() and self._key.isprintable()):
                # The HTTP library's own complaint would quote it.
                raise TrimError("The API key holds a character that no key has.", "Set it again.")
            headers["Authorization"] = f"Bearer {self._key}"
        self._http = httpx.Client(headers=headers, timeout=self.number("timeout", 120))

    def identity(self) -> str:
        return repr((self._url, self._model))

    def check_reachable(self) -> None:
        """Any reply will do: not all servers list their models."""
        with suppress(httpx.HTTPError):
            self._request("GET", "models", timeout=10)

    def ask(self, instructions: str, message: str) -> str:
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": message},
        ]
        reply = self._post({"model": self._model, "messages": messages})
        try:
            document = reply.json()
            choice = document["choices"][0]
            answer = choice["message"]["content"]
            tokens_read = int((document.get("usage") or {}).get("prompt_tokens") or 0)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._error("sent a reply that is no chat completion", _CHECK_THE_SETUP) from None
        # A token has about four characters.
        if 1000 < tokens_read < (len(instructions) + len(message)) / 10:
            raise self._error(f"read only {tokens_read:,} tokens of the request", _SEND_LESS)
        if choice.get("finish_reason") == "length":
            raise self._error("ran out of room for its answer", _SEND_LESS)
        if not isinstance(answer, str):
            raise self._error("declined to answer", "Try again, or choose another model.")
        return answer

    def close(self) -> None:
        self._http.close()

    def _post(self, body: dict[str, Any]) -> httpx.Response:
        """Tries again while the endpoint is busy, after as long as it asks for."""
        for attempt in range(1, _ATTEMPTS + 1):
            wait: float = attempt * attempt
            try:
                reply = self._request("POST", "chat/completions", json=body)
            except httpx.TimeoutException:
                raise self._error("took too long", "Raise the option 'timeout'.") from None
            except httpx.HTTPError:
                trouble = "broke the connection"
            else:
                if reply.is_success:
                    return reply
                trouble = f"answered HTTP {reply.status_code}"
                if reply.status_code != 429 and not reply.is_server_error:
                    raise self._error(trouble, _CHECK_THE_SETUP, reply.text)
                wait = _retry_after(reply, wait)
            if wait > _LONGEST_WAIT:
                raise self._error(trouble, f"It asks you to try again in {wait:,.0f} seconds.")
            if attempt < _ATTEMPTS:
                time.sleep(wait)
        raise self._error(f"{trouble}, {_ATTEMPTS} times", "Try again later.")

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            return self._http.request(method, f"{self._url}/{path}", **options)
        except _UNREACHABLE as error:
            raise self._error(f"cannot be reached ({error})", _CHECK_THE_SETUP) from None

    def _error(self, what: str, next_step: str, said: str = "") -> TrimError:
        without_password = re.sub(r"//[^/]*@", "//", self._url)
        if self._key:
            said = said.replace(self._key, "***")
        return TrimError(f"The model endpoint {without_password} {what}.", next_step, said[:500])


def _retry_after(reply: httpx.Response, default: float) -> float:
    """The header holds seconds or a date."""
    value = reply.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return default
