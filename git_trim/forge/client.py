"""A forge's REST API: paging, redirects, rate limits and retries."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from typing import Any

import httpx

from git_trim import __version__
from git_trim.errors import TrimError
from git_trim.report.wording import shorten, visible

ATTEMPTS = 4
MAX_WAIT = 300  # Seconds. A CI job should not sit out an hourly limit.
_MAX_PAGES = 100
_MAX_REDIRECTS = 5
_WRITE_INTERVAL = 1.0  # GitHub asks for a second between writes.


class Denied(TrimError):
    """The token is valid, but may not do this."""


class Rejected(TrimError):
    """The forge will not take this content."""


class Unavailable(TrimError):
    """No usable answer came. A write may or may not have happened."""


class Client:
    def __init__(self, api_url: str, token: str, headers: Mapping[str, str]) -> None:
        if not re.fullmatch("[!-~]+", token):
            raise TrimError(
                "The token has a space or a character that no token has.", "Set it again."
            )
        self._root = _read_url(api_url)
        self._token = token
        self._next_write = 0.0
        self._http = httpx.Client(
            timeout=30,
            headers={
                "Authorization": f"Bearer {token}",
                "User-Agent": f"git-trim/{__version__}",
                **headers,
            },
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str) -> Any:
        return self._json(self._request("GET", self._root.join(path), None))

    def each(self, path: str, **query: str) -> Iterator[Any]:
        """The items of a list, over all its pages."""
        url = self._root.join(path).copy_with(params={**query, "per_page": "100"})
        for _ in range(_MAX_PAGES):
            response = self._request("GET", url, None)
            yield from self._json(response)
            if "next" not in response.links:
                return
            # Behind a proxy the link can name another host, which must not get the token.
            url = url.copy_with(raw_path=url.join(response.links["next"]["url"]).raw_path)
        raise TrimError(
            f"The list at {path} has more than {_MAX_PAGES} pages, the most that git trim reads.",
            "Post `git trim --format markdown` another way.",
        )

    def write(self, method: str, path: str, body: object = None) -> None:
        time.sleep(max(0, self._next_write - time.monotonic()))
        self._request(method, self._root.join(path), body)
        self._next_write = time.monotonic() + _WRITE_INTERVAL

    def _request(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        for attempt in range(ATTEMPTS):
            wait = None
            try:
                response = self._send(method, url, body)
            except httpx.RequestError as error:
                trouble = self._quote(str(error) or type(error).__name__)
            else:
                if response.is_success:
                    return response
                trouble = self._describe(response)
                wait = _rate_limit_wait(response, attempt)
                if wait is None and not response.is_server_error:
                    raise _refusal(response.status_code, f"{method} {url.path}: {trouble}")
            if wait is None:
                if method == "POST":  # It may have worked, and a repeat would post twice.
                    break
                wait = 2**attempt / 2
            if wait > MAX_WAIT:
                trouble += f" (for another {wait / 60:.0f} min)"
                break
            if attempt + 1 < ATTEMPTS:
                time.sleep(wait)
        raise Unavailable(
            f"{method} {url.path} at {url.host} failed: {trouble}",
            "Check the API's address, or try again later.",
        )

    def _send(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        """Follow redirects here: httpx would turn a redirected write into a GET."""
        for _ in range(_MAX_REDIRECTS):
            response = self._http.request(method, url, json=body)
            if response.next_request is None:
                break
            url = response.next_request.url
            if (url.scheme, url.netloc) != (self._root.scheme, self._root.netloc):
                raise TrimError(
                    f"The API redirects to {url.scheme}://{url.netloc.decode()}; "
                    "the token was not sent there.",
                    "If that is the right server, name it with --api-url.",
                )
        return response

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise TrimError(
                f"{response.url.host} did not answer in JSON.",
                "Check that --api-url names the API, not the web site.",
            ) from None

    def _describe(self, response: httpx.Response) -> str:
        if "json" not in response.headers.get("content-type", ""):
            return str(response.status_code)  # A proxy's page of HTML would only be noise.
        return self._quote(f"{response.status_code} {response.text}")

    def _quote(self, text: str) -> str:
        return shorten(visible(text.replace(self._token, "***")), 300)


def _read_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.rstrip("/") + "/")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise TrimError(
            "The API's address is not of the form https://HOST/PATH.", "Correct --api-url."
        )
    return url


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    """Seconds until the forge will listen again, or None if this is not about a rate limit."""
    headers, status = response.headers, response.status_code
    if status not in (403, 429, 503):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    for prefix in ("x-ratelimit", "ratelimit"):  # GitHub's spelling, then GitLab's.
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            return max(int(reset) - time.time(), 0) + 1
    if status == 429 or "rate limit" in response.text.lower():
        return 60 * 2.0**attempt
    return None


def _refusal(status: int, cause: str) -> TrimError:
    if status == 401:
        return TrimError(cause, "The token is wrong or has expired: set a new GIT_TRIM_TOKEN.")
    if status == 403:
        return Denied(cause, "The token needs `pull-requests: write` on GitHub, `api` on GitLab.")
    if status == 404:
        return TrimError(cause, "Check --repo and --number, and that the token can see them.")
    return Rejected(cause, "Mend what the forge reports, then run the command again.")
