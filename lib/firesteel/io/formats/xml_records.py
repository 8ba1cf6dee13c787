"""XML files, in which each element of one name is a row."""

from collections import Counter

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io import storage
from firesteel.io.formats.xml_columns import Element, Unreadable, Wishes, local_name
from firesteel.io.formats.xml_parser import FEED, XmlParser, growing_tree
from firesteel.io.formats.xml_schema import Xsd
from firesteel.io.inference.choice import Judge
from firesteel.io.inputs import InputFile, Inputs, Source
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import LARGEST_RECORD, TextFile
from firesteel.io.schemas import typed_paths
from firesteel.io.text_table import read_text_files

_MOST_TAGS_SHOWN = 8


def read_xml(inputs: Inputs, options: ReadOptions) -> Source:
    tag = _named_tag(inputs, options) if options.row_tag else _guess_tag(inputs.files[0], options)
    xsd = Xsd.load(options.xsd, tag, _content) if options.xsd else None
    wishes = Wishes({*(options.lists or ()), *(xsd.repeated if xsd else ())}, options.types or ())
    validator = xsd.validator if xsd else None
    parser = XmlParser(tag, not options.row_tag, options.encoding, wishes, validator)
    files = [TextFile(f.path, f.size, parser, "", None, 0, 0, f.partition) for f in inputs.files]
    source = read_text_files(inputs, files, Judge(options))
    paths = [path for path, _ in typed_paths(source.data.schema)]
    for name in options.lists or ():
        if not any(f".{path}".endswith(f".{name}[]") for path in paths):
            hint = suggest(name, (path.removesuffix("[]").rpartition(".")[2] for path in paths))
            raise UsageError(f"`lists` names {name!r}, not in {inputs.name}. {hint}")
    if not options.row_tag:
        source.notes.append(f"Each <{tag}> is a row. The option `row_tag` changes that.")
    return source


def _named_tag(inputs: Inputs, options: ReadOptions) -> str:
    """The option `row_tag`, unless the first file's head shows that it is misspelt."""
    tag, first = str(options.row_tag).rpartition(":")[2], inputs.files[0]
    tags = _tag_counts(_head(first, options))
    is_all = len(inputs.files) == 1 and len(storage.read_head(first.path, FEED)) < FEED
    if tag not in tags and (is_all or tag.casefold() in map(str.casefold, tags)):
        raise UsageError(f"{first.path} has no <{tag}> for `row_tag`. {suggest(tag, tags)}")
    return tag


def _guess_tag(file: InputFile, options: ReadOptions) -> str:
    """The name that all of the root's children have, below any elements that only wrap a list."""
    root = parent = _head(file, options)
    while len(parent) == 1 and _is_wrapper(parent[0]):
        parent = parent[0]
    names = {local_name(child.tag) for child in parent}
    if len(names) == 1:
        return names.pop()
    tags = _tag_counts(root)
    if len(tags) == 1 and not root.keys():
        raise DataError(f"{file.path} has no rows.")
    nearest = list(dict.fromkeys(local_name(element.tag) for element in [*parent, parent]))
    shown = ", ".join(f"{name} ({tags[name]:,})" for name in nearest[:_MOST_TAGS_SHOWN])
    raise UsageError(
        f"{file.path} holds several kinds of element. Name the one that is a row with the option "
        f"`row_tag`. Its first elements include {shown}."
    )


def _is_wrapper(element: Element) -> bool:
    if element.keys() or not len(element):
        return False
    if len(element) == 1:
        return _is_wrapper(element[0])
    are_alike = len({child.tag for child in element}) == 1
    return are_alike and bool(len(element[0]) or element[0].keys())


def _head(file: InputFile, options: ReadOptions) -> Element:
    """The root, with as much as the file's first bytes hold."""
    try:
        trees = growing_tree([storage.read_head(file.path, FEED)], options.encoding)
        return next(trees)[0]
    except Unreadable as error:
        raise DataError(error.fault.message(file.path)) from None


def _tag_counts(root: Element) -> Counter[str]:
    return Counter(local_name(element.tag) for element in root.iter())


def _content(path: str) -> bytes:
    return storage.read_head(path, LARGEST_RECORD)
