import gzip
import json
import logging
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from firesteel.cli import main
from firesteel.errors import DataError, UsageError
from firesteel.io.external import http_client
from firesteel.io.external.http_client import Client
from firesteel.io.external.paging import pages
from firesteel.io.options import ReadOptions

TOKEN, KEY = "token-5ecret", "key-5ecret"
ONE, TWO = [{"n": 1}], [{"n": 2}]


class Api(HTTPServer):
    """`answers` has, for each path, the (status, headers, document) to give in turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.answers, self.asked = f"http://127.0.0.1:{self.server_port}", {}, []

    def offer(self, documents):
        self.answers = {path: [(200, {}, document)] for path, document in documents.items()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers))
        turns = self.server.answers.get(self.path, [(404, {}, str(self.headers))])
        status, headers, document = turns.pop(0) if len(turns) > 1 else turns[0]
        body = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("API_TOKEN", TOKEN)
    monkeypatch.setattr(http_client, "_PAUSES", (0, 0, 0))
    servers = []

    def serve():
        servers.append(api := Api())
        threading.Thread(target=api.serve_forever, args=[0.005], daemon=True).start()
        return api

    yield serve
    for api in servers:
        api.shutdown()
        api.server_close()


def rows_by_page(url, **named):
    options = ReadOptions.of(**named)
    client = Client.of(url, options.token_env, options.token_header)
    return [page.rows for page in pages(client, options)]


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        ({"/": {"next": "/2", "results": ONE}, "/2": {"next": None, "results": TWO}}, {}),
        ({"/": {"value": ONE, "@odata.nextLink": "?s=1"}, "/?s=1": {"value": TWO}}, {}),
        (
            {
                "/": {"d": ONE, "links": {"next": "/2"}},
                "/2": {"d": [], "links": {"next": "/3"}},
                "/3": {"d": TWO},
            },
            {},
        ),
        ({"/": ONE, "/?p=1": ONE, "/?p=2": TWO, "/?p=3": []}, {"page_param": "p"}),
        ({"/": ONE, "/?p=1": TWO, "/?p=2": []}, {"page_param": "p"}),
        (
            {"/": {"a": ONE}, "/?p=1": {"a": ONE}, "/?p=2": {"a": TWO, "total_pages": 2}},
            {"page_param": "p"},
        ),
        ({"/": ONE, "/?offset=1": TWO, "/?offset=2": []}, {"page_param": "offset"}),
        (
            {"/": {"a": ONE, "has_more": True}, "/?p=1": {"a": TWO, "has_more": False}},
            {"page_param": "p"},
        ),
        (
            {
                "/": {"a": ONE, "b": ONE, "m": {"c": "x y"}},
                "/?at=x%20y": {"a": TWO, "m": {"c": ""}},
            },
            {"records": "a", "next_page": "m.c", "page_param": "at"},
        ),
    ],
)
def test_every_page_is_followed(serve, documents, options):
    (api := serve()).offer(documents)
    assert rows_by_page(api.url, **options) == [1, 1]
    assert [path for path, _ in api.asked] == list(documents)


@pytest.mark.parametrize(
    ("document", "options", "message"),
    [
        ({"data": ONE, "has_more": True}, {}, "more pages.*`page_param`"),
        ({"data": ONE, "meta": {"next_cursor": "abc"}}, {}, "more pages"),
        ({"data": ONE, "total": 2}, {}, "more pages"),
        ({"data": ONE, "total_pages": 2}, {}, "more pages"),
        ({"data": ONE, "cursor": "abc"}, {"next_page": "cursr"}, "Did you mean 'cursor'"),
        ({"data": ONE, "cursor": "abc"}, {"next_page": "cursor"}, "is a cursor.*`page_param`"),
        ({"a": ONE, "b": TWO}, {}, "'a', 'b'.*`records`"),
        ({"data": ONE}, {"records": "dat"}, "Did you mean 'data'"),
        ({"data": ONE, "next": "/"}, {}, "repeats an earlier page"),
        (ONE, {"page_param": "ignored"}, "repeats an earlier page"),
        ({"data": ONE, "to": "file:///x?y"}, {"next_page": "to"}, "no valid http"),
        (b"<html>", {}, "not one JSON document"),
        (b"[" * 100_000, {}, "not one JSON document"),
        (ONE, {"token_env": "UNSET_TOKEN"}, "must name an environment variable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_answer_is_never_taken_for_the_whole(serve, document, options, message):
    (api := serve()).offer({"/": document, "/?ignored=1": document, "/?ignored=2": document})
    with pytest.raises((DataError, UsageError), match=message):
        rows_by_page(api.url + "/", **options)


def test_passing_failures_are_retried(serve):
    api = serve()
    packed = (200, {"Content-Encoding": "gzip"}, gzip.compress(json.dumps(ONE).encode()))
    cut_short = (200, {"Content-Length": 99}, TWO)
    api.answers["/"] = [(429, {"Retry-After": 0}, ""), (503, {}, ""), cut_short, packed]
    assert rows_by_page(api.url) == [1]
    assert len(api.asked) == 4


@pytest.mark.parametrize("header", [None, "X-API-Key"])
def test_the_token_is_not_sent_on_to_another_origin(serve, header):
    api, other = serve(), serve()
    api.answers["/"] = [(302, {"Location": "/moved"}, "")]
    api.answers["/moved"] = [(200, {"Link": f'</p>; rel="prev", <{other.url}/2>; rel="next"'}, ONE)]
    other.answers["/2"] = [(200, {"Link": f"<{api.url}/3>; rel=next"}, TWO)]
    api.answers["/3"] = [(307, {"Location": f"{other.url}/4"}, "")]
    other.answers["/4"] = [(200, {}, ONE + TWO)]
    assert rows_by_page(api.url, token_env="API_TOKEN", token_header=header) == [1, 1, 2]
    sent = {headers[header or "Authorization"] for _, headers in api.asked}
    assert sent == {TOKEN if header else f"Bearer {TOKEN}"}
    assert [TOKEN in str(headers) for _, headers in other.asked] == [False, False]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {}, TOKEN), "401 Unauthorized.*`token_env`"),
        ((500, {}, TOKEN), "500 Internal"),
        ((302, {"Location": f"?key={KEY}"}, ""), "302 Found"),
        ((200, {"Content-Encoding": "gzip"}, TOKEN), "in 4 tries"),
    ],
)
def test_errors_and_logs_hold_no_secret(serve, caplog, answer, message):
    api = serve()
    api.answers[f"/?key={KEY}"] = [answer]
    url = api.url.replace("//", "//me:pass-5ecret@") + f"/?key={KEY}"
    with caplog.at_level(logging.DEBUG), pytest.raises(DataError, match=message) as raised:
        rows_by_page(url, token_env="API_TOKEN")
    assert "5ecret" not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_job_types_all_pages_and_keeps_no_secret(serve, spark, rows, tmp_path, capsys):
    (api := serve()).offer(
        {
            f"/v1?key={KEY}": {"data": [{"n": 1, "on": "2024-03-07"}], "next": f"/2?key={KEY}"},
            f"/2?key={KEY}": {"data": [{"n": 2.5}, 7]},
        }
    )
    out = tmp_path / "out"
    options = ["--token-env", "API_TOKEN", "--on-bad-rows", "reject", "--out", str(out)]
    assert main(["etl", f"{api.url}/v1?key={KEY}", *options]) == 0
    assert [tuple(map(str, row)) for row in rows(out)] == [("1.0", "2024-03-07"), ("2.5", "None")]
    assert rows(out / "rejects")[0][0] == f"{api.url}/v1?key=*** (page 2)"
    written = [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    assert not any(b"5ecret" in text for text in [*written, str(capsys.readouterr()).encode()])
