"""JSON from a web API. The driver fetches the pages in turn, and the executors parse them."""

from firesteel.errors import DataError, UsageError
from firesteel.io.addresses import masked
from firesteel.io.external.http_client import Client
from firesteel.io.external.paging import pages
from firesteel.io.formats.json_parser import JsonParser
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import InputFile, Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TextFile
from firesteel.io.text_table import read_text_files

_MOST_BYTES = 512 << 20


def read_api(url: str, options: ReadOptions) -> Source:
    name = masked(url)
    if options.format not in (None, "json"):
        raise UsageError(f"Only JSON is read from {name}. Download other formats first.")
    files: list[TextFile] = []
    size = 0
    for page in pages(Client.of(url, options.token_env, options.token_header), options):
        body, label = page.response.body, f"{name} (page {len(files) + 1:,})"
        if (size := size + len(body)) > _MOST_BYTES:
            raise DataError(f"{name} gives over {_MOST_BYTES >> 20} MiB. Ask for it in parts.")
        parser = JsonParser(by_line=False, records=page.keys)
        files.append(TextFile(label, len(body), parser, "utf-8", None, 0, 0, {}, body))
    if not files:
        raise DataError(f"{name} has no rows.")
    source = read_text_files(Inputs(name, [InputFile(name, size, {})]), files, Judge(options))
    source.notes.append(f"Read {len(files):,} page{'s' * (len(files) > 1)}.")
    return source


def refuse_to_write(df: object, url: str, *_: object) -> None:
    raise UsageError(f"Cannot write to {masked(url)}: a web API is only read.")
