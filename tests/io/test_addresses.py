import pytest

from firesteel.io.addresses import masked, masked_options, scrubbed, split_part


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s3a://KEY:se/cret@bucket/a.csv", "s3a://***@bucket/a.csv"),
        ("ftp://me:p@ss@host/a.csv", "ftp://***@host/a.csv"),
        ("no https://token@host/a?sig=abc&x=1 here", "no https://***@host/a?sig=***&x=*** here"),
        ("s3a://bucket/day=1/part-?.csv", "s3a://bucket/day=1/part-?.csv"),
        ("hdfs://node:8020/logs/a@b.csv", "hdfs://node:8020/logs/a@b.csv"),
        ("mail@example.org?a=b", "mail@example.org?a=b"),
        ("https://host/a?bare-key", "https://host/a?***"),
        ("https://host/a?auth[key]=k", "https://host/a?auth[key]=***"),
        ("jdbc:mysql://db/shop?user=u&password=p", "jdbc:mysql://db/shop?user=***&password=***"),
        ("jdbc:sqlserver://db;password={a; b};x=1", "jdbc:sqlserver://db;password=***;x=***"),
        ("jdbc:derby:shop;password=p", "jdbc:derby:shop;password=***"),
        ("jdbc:db2://db:50000/shop:password=p;", "jdbc:db2://db:50000/shop:password=***;"),
        ("jdbc:oracle:thin:scott/tiger@db:1521/x", "jdbc:oracle:thin:***@db:1521/x"),
    ],
)
def test_credentials_are_masked_and_the_rest_is_kept(text, expected):
    assert masked(text) == expected


def test_secret_options_are_masked_by_name_and_scrubbed_from_messages():
    options = {"versionAsOf": "3", "sfPassword": "hunter2", "uri": "mongodb://me:pw@host"}
    assert masked_options(options) == {
        "versionAsOf": "3",
        "sfPassword": "***",
        "uri": "mongodb://***@host",
    }
    assert scrubbed("bad hunter2, a b", "jdbc:x:db;pwd=a b", options) == "bad ***, ***"


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("a/shop.db#Order Lines", ("a/shop.db", {"sql_table": "Order Lines"})),
        ("Book.XLSX#2024", ("Book.XLSX", {"sheet": "2024"})),
        ("s3a://b/*.xml.gz#city", ("s3a://b/*.xml.gz", {"row_tag": "city"})),
        ("jdbc:derby:shop#app.orders", ("jdbc:derby:shop", {"sql_table": "app.orders"})),
        ("jdbc:derby:shop;password=a#b#t", ("jdbc:derby:shop;password=a#b", {"sql_table": "t"})),
        ("invoice #12.csv", ("invoice #12.csv", {})),
        ("https://host/a.xml#top", ("https://host/a.xml#top", {})),
    ],
)
def test_what_follows_a_hash_names_a_part(location, expected):
    assert split_part(location) == expected
