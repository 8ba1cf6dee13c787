import bz2
import gzip
from contextlib import suppress
from datetime import date
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.errors import DataError, UsageError
from firesteel.io.formats import xml_parser
from firesteel.io.formats.xml_parser import XmlParser
from firesteel.io.formats.xml_schema import Xsd

A = '<r><o><i>x</i><i>y</i></o><o id="2"/></r>'
B = "<r><o><i>z</i></o></r>"
XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {}>{}
  <xs:element name="r"><xs:complexType><xs:sequence>
    <xs:element name="o" maxOccurs="unbounded"><xs:complexType>
      <xs:sequence><xs:element name="i" type="{}" maxOccurs="unbounded"/></xs:sequence>
    </xs:complexType></xs:element>
  </xs:sequence></xs:complexType></xs:element></xs:schema>"""


@pytest.fixture(scope="module")
def records(typed):
    def records(*documents, **parsing):
        contents = (text.encode() if isinstance(text, str) else text for text in documents)
        return typed(XmlParser("o", **parsing), *contents)[0].to_pylist()

    return records


def test_a_list_keeps_its_shape_in_a_file_where_it_never_repeats(make, load, rows, tmp_path):
    schema = str(tmp_path / "schema.json")
    both = load(make("in/a.xml", A), row_tag="o", save_schema=schema).data
    assert both.selectExpr("explode_outer(i)", "id").collect() == [
        ("x", None),
        ("y", None),
        (None, 2),
    ]
    lone = make("in/b.xml.bz2", bz2.compress(B.encode()))
    assert rows(lone, lists=["i"]) == [(["z"],)]
    assert rows(lone, schema_file=schema, on_drift="report") == [(["z"], None)]
    assert sorted(rows(lone.parent), key=repr) == [(None, 2), (["x", "y"], None), (["z"], None)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (A, {"row_tag": "O"}, "no <O> for `row_tag`. Did you mean 'o'"),
        ("<r><a/><a/><b/></r>", {}, r"`row_tag`.* a \(2\), b \(1\), r \(1\)"),
        (A, {"lists": ["idd"]}, "`lists` names 'idd'.*Did you mean 'id'"),
    ],
)
def test_a_wrong_or_missing_name_is_an_error(make, load, text, options, message):
    with pytest.raises(UsageError, match=message):
        load(make("a.xml", text), **options)


def test_values_are_typed_like_csv_at_any_depth(records):
    text = """<r xmlns="urn:a" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
      <!-- <o>no row</o> --><wrapper><o zip="00420" name="attribute"><name> element </name>
      <sold><on>25.12.2024</on></sold><eur tax="true">12.50</eur><n xsi:nil="true"/><flag/>
      <note>a <b>bold</b> <![CDATA[<o>]]> &amp;</note></o></wrapper></r>"""
    assert records(text) == [
        {
            "zip": "00420",
            "_name": "attribute",
            "name": "element",
            "sold": {"on": date(2024, 12, 25)},
            "eur": {"tax": True, "_text": 12.5},
            "n": None,
            "flag": "",
            "note": {"b": "bold", "_text": "a bold <o> &"},
        }
    ]


def elements(depth):
    leaves = st.sampled_from(["", "t", "u"])
    children = (
        st.lists(st.tuples(st.sampled_from("ab"), elements(depth - 1))) if depth else st.just([])
    )
    return st.tuples(st.sampled_from(["", ' k="v"']), leaves | children.map(lambda c: c[:3]))


def spelled(tag, element):
    attribute, content = element
    inner = content if isinstance(content, str) else "".join(spelled(*one) for one in content)
    return f"<{tag}{attribute}>{inner}</{tag}>\n"


def texts_in(value, path=""):
    if isinstance(value, dict):
        below = {key: path if key == "_text" else f"{path}/{key}" for key in value}
        return [text for key in value for text in texts_in(value[key], below[key])]
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item, path)]
    return [(path, value)] if value else []


def texts_of(element, path=""):
    own = [(path, element.text)] if (element.text or "").strip() else []
    own += [(f"{path}/{key}", value) for key, value in element.items()]
    return own + [text for child in element for text in texts_of(child, f"{path}/{child.tag}")]


@given(st.lists(elements(2), max_size=5), st.integers(1, 60))
def test_records_do_not_depend_on_where_feeds_end_and_lose_no_text(records, rows, feed):
    text = "<r><o k='v'/>" + "".join(spelled("o", row) for row in rows) + "</r>"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml_parser, "FEED", feed)
        found = records(text)
    assert found == records(text)
    expected = [sorted(texts_of(row)) for row in ElementTree.fromstring(text)]
    assert [sorted(texts_in(row)) for row in found] == expected


@given(
    st.integers(0, len(A)), st.integers(0, 3), st.sampled_from([b"<", b"&", b"\xff", b"\0", b""])
)
def test_damage_is_refused_as_another_parser_refuses_it(records, at, cut, extra):
    text = A.encode()[:at] + extra + A.encode()[at + cut :]
    expected = found = None
    with suppress(ElementTree.ParseError):
        expected = len(ElementTree.fromstring(text))
    with suppress(DataError):
        found = len(records(text))
    assert found == expected


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><r><o>&e9;</o></r>', "entities expand"),
        ("<r><o>" + "<a>" * 40 + "</a>" * 40 + "</o></r>", "nested more than 32 deep"),
        ("<r>" + "<a>" * 100_000, "nested more than 32 deep"),
        ("<r>\n<o>" + f"<a>{'x' * 2**20}</a>" * 18, "line 2: the record is longer than 16 MiB"),
        ("<r>\n<o>1</o>\n<o>2", "line 3: not XML"),
        (b"<r>\n<o>p\xe2te</o></r>", "(?s)line 2.*`encoding`"),
    ],
    ids=["entities", "deep", "deeper", "long", "cut", "latin"],
)
def test_limits_and_faults_are_named(records, text, message):
    with pytest.raises(DataError, match=message):
        records(text)


def test_only_internal_entities_are_read(records, make):
    assert records('<!DOCTYPE r [<!ENTITY e "in">]><r><o>&e;</o></r>') == [{"_text": "in"}]
    private = make("private.dtd", '<!ENTITY e "private">').as_uri()
    for doctype in (f'[<!ENTITY e SYSTEM "{private}">]', f'SYSTEM "{private}"'):
        with pytest.raises(DataError, match="never loaded"):
            records(f"<!DOCTYPE r {doctype}><r><o>&e;</o></r>")


def test_an_encoding_is_declared_or_given(records):
    declared = '<?xml version="1.0" encoding="UTF-16"?><r><o>pâte</o></r>'.encode("utf-16")
    given = "<r><o>pâte</o></r>".encode("cp1252")
    assert records(declared) == records(given, encoding="cp1252") == [{"_text": "pâte"}]


def test_a_guessed_tag_never_skips_data(records):
    with pytest.raises(DataError, match=r"(?s)<late> lies outside.*`row_tag`"):
        records("<r><o>1</o><late>2</late></r>", is_guessed=True)


def test_rows_that_break_the_xsd_or_a_type_are_set_aside(make, load):
    xsd = str(make("r.xsd", XSD.format("", "", "xs:integer")))
    path = make("a.xml", "<r>\n<o><i>1</i></o>\n<o><i>x</i></o>\n<o><i>999</i></o>\n</r>")
    with pytest.raises(DataError, match=r"a.xml, line 3: .* XSD. Element 'i': 'x' is not"):
        load(path, xsd=xsd)
    source = load(path, xsd=xsd, types={"i[]": "tinyint"}, on_bad_rows="reject")
    assert source.data.collect() == [([1],)]
    assert [row[1:3] for row in source.rejects.collect()] == [
        (3, "<o><i>x</i></o>"),
        (4, "<o><i>999</i></o>"),
    ]


def test_an_xsd_may_have_a_namespace_and_include_its_neighbours(records):
    space = 'targetNamespace="urn:a" xmlns:a="urn:a"'
    files = {
        "s/r.xsd": XSD.format(space, '<xs:include schemaLocation="../t.xsd"/>', "a:small"),
        "t.xsd": f"""<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {space}>
            <xs:simpleType name="small"><xs:restriction base="xs:byte"/></xs:simpleType>
            </xs:schema>""",
        "far.xsd": XSD.format("", '<xs:include schemaLocation="file:/t.xsd"/>', "xs:byte"),
    }
    check = Xsd.load("s/r.xsd", "o", lambda path: files[path].encode()).validator
    text = '<a:r xmlns:a="urn:a"><o><i>{}</i></o></a:r>'
    assert records(text.format(1), new_validator=check) == [{"i": 1}]
    with pytest.raises(DataError, match="does not follow the XSD"):
        records(text.format(999), new_validator=check)
    with pytest.raises(DataError, match="never fetched"):
        Xsd.load("far.xsd", "o", lambda path: files[path].encode())


def test_stack_exchange_posts(real_data, load):
    data = load(real_data / "xml" / "stackexchange-beer" / "Posts.xml.gz").data
    kinds = dict(data.groupBy("PostTypeId").count().collect())
    assert (sum(kinds.values()), kinds[1], kinds[2]) == (2354, 663, 1572)
    assert dict(data.dtypes)["CreationDate"] == "timestamp_ntz"
    assert data.first().Body.startswith("<p>I was offered a beer")


def test_mondial(real_data, load, typed):
    path = real_data / "xml" / "mondial" / "mondial-3.0.xml.gz"
    with pytest.raises(UsageError, match=r"`row_tag`.*country"):
        load(path)
    content = gzip.decompress(path.read_bytes())
    for tag, count in {"province": 1455, "city": 3152, "organization": 168}.items():
        assert typed(XmlParser(tag), content)[0].num_rows == count
    countries = load(f"{path}#country")
    albania = countries.data.first()
    assert (countries.rows, albania.inflation, albania.car_code) == (231, 16, "AL")
    assert albania.city[0].population.asDict() == {"year": 87, "_text": 192000}
