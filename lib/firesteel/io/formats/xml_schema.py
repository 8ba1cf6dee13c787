"""Checking XML records one by one against an XSD, so that a bad one can be set aside."""

import posixpath
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io.formats.xml_columns import Element
from firesteel.io.formats.xml_parser import SAFELY, Validator

_XS = {"xs": "http://www.w3.org/2001/XMLSchema"}
_MANY = "[@maxOccurs and @maxOccurs != '0' and @maxOccurs != '1']"
_REPEATED = f"//xs:element{_MANY} | //*[self::xs:sequence or self::xs:choice]{_MANY}/xs:element"
_INCLUDED = "/xs:schema/*[@schemaLocation]"


@dataclass
class Xsd:
    """A schema with all that it includes, by number, so that the executors open no file."""

    path: str
    row_tag: str
    documents: list[bytes] = field(default_factory=list)
    repeated: set[str] = field(default_factory=set)
    _names: set[str] = field(default_factory=set)
    _paths: list[str] = field(default_factory=list)
    _alias: str | None = None

    @classmethod
    def load(cls, path: str, row_tag: str, read: Callable[[str], bytes]) -> "Xsd":
        xsd = cls(path, row_tag)
        xsd._include(path, read)
        if row_tag not in xsd._names:
            raise UsageError(f"{path} declares no <{row_tag}>. {suggest(row_tag, xsd._names)}")
        xsd.validator()
        return xsd

    def validator(self) -> Validator:
        parser = etree.XMLParser(**SAFELY)
        parser.resolvers.add(_Numbered(self.documents))
        try:
            schema = etree.XMLSchema(etree.fromstring(self.documents[0], parser, base_url="0"))
        except etree.XMLSchemaParseError as error:
            raise DataError(f"{self.path} is no valid XSD: {error}") from None

        def cause_of(record: Element) -> str | None:
            if self._alias and record.tag == self.row_tag:
                record = deepcopy(record)
                record.tag = self._alias
            if schema.validate(record):
                return None
            return f"the record does not follow the XSD. {schema.error_log[0].message}"

        return cause_of

    def _include(self, path: str, read: Callable[[str], bytes]) -> int:
        if path in self._paths:
            return self._paths.index(path)
        number = len(self._paths)
        self._paths.append(path)
        self.documents.append(b"")
        try:
            root = etree.fromstring(read(path), etree.XMLParser(**SAFELY))
        except etree.XMLSyntaxError as error:
            raise DataError(f"{path} is no valid XSD: {error.msg}") from None
        self._note_elements(root)
        for link in root.xpath(_INCLUDED, namespaces=_XS):
            included = self._include(_beside(path, link.get("schemaLocation")), read)
            link.set("schemaLocation", str(included))
        self.documents[number] = etree.tostring(root)
        return number

    def _note_elements(self, root: Element) -> None:
        for element in root.xpath(_REPEATED, namespaces=_XS):
            self.repeated.add(element.get("name") or element.get("ref", "").rpartition(":")[2])
        rows = root.xpath("//xs:element[@name=$tag]", namespaces=_XS, tag=self.row_tag)
        if rows and self.row_tag not in self._names and all(map(_is_local, rows)):
            self._make_global(rows[0], root)
        self._names.update(map(str, root.xpath("//xs:element/@name", namespaces=_XS)))

    def _make_global(self, declaration: Element, root: Element) -> None:
        """Only a global element can be checked on its own, and it has the schema's namespace."""
        form = declaration.get("form", root.get("elementFormDefault"))
        if (namespace := root.get("targetNamespace")) and form != "qualified":
            self._alias = f"{{{namespace}}}{self.row_tag}"
        copy = etree.SubElement(root, declaration.tag, nsmap=declaration.nsmap)
        for name in {"name", "type", "nillable", "default", "fixed"} & set(declaration.keys()):
            copy.set(name, declaration.get(name))
        copy.extend(list(declaration))  # moved, since a key's name may be declared only once


class _Numbered(etree.Resolver):
    def __init__(self, documents: list[bytes]) -> None:
        self.documents = documents

    def resolve(self, url: str, _: str, context: Any) -> Any:
        return self.resolve_string(self.documents[int(url)], context, base_url=url)


def _is_local(declaration: Element) -> bool:
    return declaration.getparent().getparent() is not None


def _beside(path: str, link: str) -> str:
    if ":" in link or link.startswith("/"):
        raise DataError(f"{path} refers to {link}, which is never fetched. Use a relative path.")
    folder, slash, _ = path.rpartition("/")
    scheme, slashes, rest = f"{folder}{slash}{link}".rpartition("://")
    return scheme + slashes + posixpath.normpath(rest)
