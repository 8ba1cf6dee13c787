"""Following a web API from page to page, until it says that there are no more."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

import xxhash

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io.addresses import masked
from firesteel.io.external.http_client import Client, Response, linked
from firesteel.io.options import ReadOptions

Keys = tuple[str, ...]

_LINK = re.compile(r'<([^>]*)>[^<]*?\brel="?(?:[^",]* )?next\b', re.IGNORECASE)
# These are matched against the keys that lead to a value, in lower case and letters only.
_NEXT = re.compile(r"(?!.*(prev|has)).*(next|continuation|cursor|after).*")
_HAS_MORE = re.compile(r".*(hasmore|hasnext(page)?)")
_TOTAL = re.compile(r"(meta|paging|pagination|info)*(total(count|results|items|records)?|count)")
_PAGES = re.compile(r".*(totalpages|pagecount|lastpage)|(meta|paging|pagination|info)*pages")
_OFFSETS = ("offset", "skip", "$skip", "start", "startat", "startindex", "from")
_DEEPEST_KEYS = 4
_ADVICE = "Say how to ask for the next page, with the options `page_param` and `next_page`."


class Page(NamedTuple):
    """`keys` lead to the list of `rows` records. `facts` are the plain values around that list."""

    response: Response
    keys: Keys
    rows: int
    digest: str
    facts: dict[Keys, Any]

    def find(self, name: re.Pattern[str]) -> Iterator[Any]:
        for keys, value in self.facts.items():
            if name.fullmatch(re.sub("[^a-z]", "", "".join(keys).lower())):
                yield value


def pages(client: Client, options: ReadOptions) -> Iterator[Page]:
    """The pages that hold records."""
    keys = tuple(options.records.split(".")) if options.records else None
    first = _page(client.get(client.start), keys, is_first=True)
    _require_next_page(first, options)
    url = _next_url(first, options)
    if not (url or options.page_param or options.next_page):
        _require_last(first)
    # Pages may be numbered from 0 or from 1, so page 1 is asked for, and may be the first again.
    is_numbered = not options.next_page and not _is_offset(options.page_param or "")
    perhaps_first = is_numbered and _with(first.response.url, options.page_param or "", 1)
    seen = {client.start, first.digest}
    yield from [first] * bool(first.rows)
    while url:
        page = _page(client.get(url), first.keys, is_first=False)
        is_first_again = url == perhaps_first and page.digest == first.digest
        if url in seen or (page.rows and page.digest in seen and not is_first_again):
            raise DataError(f"{masked(url)} repeats an earlier page. {_ADVICE}")
        seen |= {url, page.digest}
        if page.rows and not is_first_again:
            yield page
        url = _next_url(page, options)


def _page(response: Response, keys: Keys | None, is_first: bool) -> Page:
    try:
        document = json.loads(response.body) if response.body.strip() else []
    except (ValueError, RecursionError):
        raise DataError(
            f"{masked(response.url)} is not one JSON document. Download other formats first."
        ) from None
    values = dict(_flattened(document, (), max(_DEEPEST_KEYS, len(keys or ()))))
    lists = {path: value for path, value in values.items() if isinstance(value, list)}
    if keys is None:
        keys = _records_among(lists, response.url)
    elif keys not in lists and (is_first or (document and values.get(keys, ()) is not None)):
        hint = suggest(".".join(keys), map(".".join, lists)) if any(lists) else ""
        raise DataError(f"{masked(response.url)} has no list under {'.'.join(keys)!r}. {hint}")
    facts = {path: value for path, value in values.items() if path not in lists}
    records = lists.get(keys, [])
    return Page(
        response, keys, len(records), xxhash.xxh3_128_hexdigest(repr(records).encode()), facts
    )


def _flattened(value: Any, keys: Keys, depth: int) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(value, dict):
        yield keys, value
    elif depth:
        for key, item in value.items():
            yield from _flattened(item, (*keys, key), depth - 1)


def _records_among(lists: dict[Keys, list[Any]], url: str) -> Keys:
    filled = [keys for keys, items in lists.items() if items and isinstance(items[0], dict)]
    if len(found := filled or list(lists)) == 1:
        return found[0]
    if not found:
        raise DataError(f"{masked(url)} holds no list of records.")
    shown = ", ".join(repr(".".join(keys)) for keys in found[:8])
    raise UsageError(f"{masked(url)} holds the lists {shown}. Name one with the option `records`.")


def _next_url(page: Page, options: ReadOptions) -> str | None:
    url, parameter = page.response.url, options.page_param
    if False in [value for value in page.find(_HAS_MORE) if isinstance(value, bool)]:
        return None
    if options.next_page:
        value = _named_fact(page, options.next_page)
        if value in (None, "", False):
            return None
        return _with(url, parameter, value) if parameter else linked(url, _as_link(value, url))
    if parameter:
        number = _following(page, parameter)
        counts = [] if _is_offset(parameter) else list(page.find(_PAGES))
        is_past_end = any(isinstance(count, int) and number > count > 0 for count in counts)
        return _with(url, parameter, number) if page.rows and not is_past_end else None
    in_headers = _LINK.findall(", ".join(page.response.headers.get_all("Link", [])))
    links = [*in_headers, *filter(_is_link, page.find(_NEXT))]
    return linked(url, links[0]) if links else None


def _following(page: Page, parameter: str) -> int:
    """The next offset or page number."""
    current = dict(parse_qsl(urlsplit(page.response.url).query)).get(parameter)
    if current is not None and not current.isdecimal():
        raise UsageError(f"`{parameter}` is no number. Name the next cursor with `next_page`.")
    return int(current or 0) + (page.rows if _is_offset(parameter) else 1)


def _is_offset(parameter: str) -> bool:
    return parameter.lower().removeprefix("page[").removesuffix("]") in _OFFSETS


def _with(url: str, parameter: str, value: Any) -> str:
    """`url` with one parameter changed, and the others as they were spelled."""
    parts = urlsplit(url)
    pairs = filter(None, parts.query.split("&"))
    kept = [pair for pair in pairs if parameter not in dict(parse_qsl(pair, True))]
    changed = f"{quote(parameter, safe='$[]')}={quote(str(value), safe='')}"
    return parts._replace(query="&".join([*kept, changed])).geturl()


def _named_fact(page: Page, name: str) -> Any:
    return {".".join(keys): value for keys, value in page.facts.items()}.get(name)


def _is_link(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://", "/", "?"))


def _as_link(value: Any, url: str) -> str:
    if not (_is_link(value) or "?" in str(value)):
        raise UsageError(
            f"In {masked(url)}, `next_page` is a cursor and no link. Name the query's parameter "
            "for it with the option `page_param`."
        )
    return str(value)


def _require_next_page(first: Page, options: ReadOptions) -> None:
    """A misspelt key would look like the last page."""
    names = [".".join(keys) for keys in first.facts]
    if options.next_page and options.next_page not in names:
        hint = suggest(options.next_page, names)
        if hint.startswith("Did"):
            raise UsageError(f"{masked(first.response.url)} has no {options.next_page!r}. {hint}")
        _require_last(first)


def _require_last(page: Page) -> None:
    """Refuse to stop at a page that speaks of more, with no link to them."""
    totals = [*page.find(_TOTAL), page.response.headers.get("X-Total-Count")]
    if (
        any(page.find(_NEXT))
        or any(page.find(_HAS_MORE))
        or any(str(total).isdecimal() and int(str(total)) > page.rows for total in totals)
        or any(isinstance(count, int) and count > 1 for count in page.find(_PAGES))
    ):
        raise UsageError(f"{masked(page.response.url)} has more pages, but no link. {_ADVICE}")
