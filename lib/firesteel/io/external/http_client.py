"""Fetching from a web API, with retries, and with its secrets kept to it.

This uses urllib, since the usual HTTP libraries log each URL together with its query.
"""

import base64
import gzip
import os
import time
import zlib
from dataclasses import dataclass, field
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException
from typing import NamedTuple, Self
from urllib import request
from urllib.parse import quote, unquote, urljoin, urlsplit

from firesteel.errors import DataError, UsageError
from firesteel.io.addresses import masked

LARGEST_PAGE = 64 << 20

_PAUSES = (0.5, 1, 2, 4, 8)  # in seconds, before each retry
_LONGEST_PAUSE = 120
_TIMEOUT = 60
_MOST_REDIRECTS = 10
_PASSING = (408, 429, 500, 502, 503, 504)
_REDIRECTS = (301, 302, 303, 307, 308)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_PORTS = {"http": 80, "https": 443}
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "firesteel"}


class Response(NamedTuple):
    url: str
    status: int
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Client:
    """`credentials` are headers that go only to the scheme, host and port of `start`."""

    start: str
    credentials: dict[str, str] = field(repr=False)

    @classmethod
    def of(cls, url: str, token_env: str | None, token_header: str | None) -> Self:
        _origin(url)
        parts, credentials = urlsplit(url), {}
        login, _, host = parts.netloc.rpartition("@")
        if login:
            pair = unquote(login if ":" in login else f"{login}:").encode()
            credentials["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        if token_env:
            token = _token(token_env)
            credentials[token_header or "Authorization"] = (
                f"{'Bearer ' * (not token_header)}{token}"
            )
        elif token_header:
            raise UsageError("`token_header` needs `token_env`, the variable that holds the token.")
        return cls(parts._replace(netloc=host).geturl(), credentials)

    def get(self, url: str) -> Response:
        for _ in range(_MOST_REDIRECTS):
            response = self._persistently(url)
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                break
            url = linked(url, response.headers["Location"])
        if response.status // 100 != 2:
            raise DataError(f"Cannot read {masked(url)}: {self._refusal(response)}")
        return response

    def _persistently(self, url: str) -> Response:
        for pause in _PAUSES:
            answer = self._once(url)
            if isinstance(answer, Response):
                if answer.status not in _PASSING:
                    return answer
                asked = answer.headers.get("Retry-After", "").strip()
                pause = int(asked) if asked.isdecimal() else pause
                if pause > _LONGEST_PAUSE:
                    return answer
            time.sleep(pause)
        if isinstance(answer := self._once(url), Response):
            return answer
        raise DataError(f"Cannot read {masked(url)}: {answer}, in {len(_PAUSES) + 1} tries.")

    def _once(self, url: str) -> Response | str:
        """The response, or why there is none. An exception's own words might quote the URL."""
        headers = _HEADERS | (self.credentials if self._is_trusted(url) else {})
        opener = request.OpenerDirector()  # with no handlers for redirects, errors or file:
        for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
            opener.add_handler(handler())
        wanted = request.Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers=headers)
        try:
            with opener.open(wanted, timeout=_TIMEOUT) as reply:
                is_packed = reply.headers.get("Content-Encoding") == "gzip"
                body = (gzip.GzipFile(fileobj=reply) if is_packed else reply).read(LARGEST_PAGE + 1)
                unread = reply.length
        except (OSError, HTTPException, EOFError, UnicodeError, zlib.error) as error:
            cause = getattr(error, "reason", error)
            return getattr(cause, "strerror", None) or f"it failed with {type(cause).__name__}"
        if len(body) > LARGEST_PAGE:
            raise DataError(f"{masked(url)} is over {LARGEST_PAGE >> 20} MiB. Ask for less a page.")
        return (
            "the answer is cut short"
            if unread
            else Response(url, reply.status, reply.headers, body)
        )

    def _is_trusted(self, url: str) -> bool:
        return _origin(url) == _origin(self.start)

    def _refusal(self, response: Response) -> str:
        answer = f"{response.status} {_PHRASES.get(response.status, '')}".strip()
        advice = ""
        if response.status in (401, 403):
            advice = " Check the token, which the option `token_env` takes from the environment."
            if self.credentials and not self._is_trusted(response.url):
                advice = " The token is not sent on to another host."
        return f"the server answered {answer}.{advice}"


def linked(url: str, link: str) -> str:
    """The address that `link` leads to from `url`."""
    try:
        return urljoin(url, link)
    except ValueError:
        raise DataError(f"{masked(url)} leads on to an address that is not valid.") from None


def _origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in _PORTS and parts.hostname:
            return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]
    except ValueError:
        pass
    raise DataError(f"{masked(url.partition('?')[0])} is no valid http or https address.")


def _token(variable: str) -> str:
    """The errors do not name the variable, in case the token itself was given for it."""
    token = os.environ.get(variable, "").strip()
    if not token:
        raise UsageError("`token_env` must name an environment variable that holds the token.")
    if not (token.isascii() and token.isprintable()):
        raise UsageError("The token holds a line break, or another character that HTTP forbids.")
    return token
