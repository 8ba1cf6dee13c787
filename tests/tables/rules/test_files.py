import pytest

import firesteel as fs
from firesteel.errors import DataError, UsageError
from firesteel.tables.rules.files import load_rules, rules_yaml


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "rules.yaml").write_text(text)
        return load_rules(tmp_path / "rules.yaml")

    return load


def test_values_stay_as_they_were_written(load):
    [rule] = load("- {column: a, allowed: [NO, 00420, 1.50], required: yes}").rules
    assert (rule.allowed, rule.required) == (("NO", "00420", "1.50"), True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {min_rows: 1}\n- {column: a, requird: true}", "rule 2: .*Did you mean 'required'"),
        ("- {column: a}", "checks nothing"),
        ("- {min: 1}", "`min` needs a `column`"),
        ("- {column: a, min: 1, min: 2}", "line 1: 'min' is given twice"),
        ("- {column: a, min: 1, max_failed: 0.5}", "max_failed: Give a number of rows"),
        ("- {column: a, unique: true, to: b}", "`to` goes with `references`"),
        ("- {min_rows: 1, max_failed: 1}", "about the whole table"),
        ("rule: []", "Did you mean 'rules'"),
        ("- [", "line 1"),
        ("", "rules: .*list"),
        pytest.param("[" * 5000, "not a rules file", id="deep"),
        pytest.param("#" * 2**21, "over 1 MB", id="large"),
    ],
)
def test_mistakes(load, text, message):
    with pytest.raises(UsageError, match=f"rules.yaml.*{message}"):
        load(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match="Cannot read the rules"):
        load_rules(tmp_path / "absent.yaml")


def test_suggested_rules_pass_their_data_and_catch_damage(spark, load):
    def rows(first, last):
        return spark.range(first, last).selectExpr(
            "format_string('C.%04d', id) AS code",
            "if(id % 2 = 0, 'NO', 'null') AS land",
            "if(id = 3, double('nan'), id * 1.5D) AS price",
        )

    suggested = fs.suggest_rules(rows(0, 60))
    text = {"type": "string", "required": True}
    assert suggested == [
        {"column": "code", **text, "unique": True, "pattern": r"[A-Z]\.[0-9]{4}"},
        {"column": "land", **text, "allowed": ["NO", "null"]},
        {"column": "price", "type": "double", "min": 0, "max": 100},
    ]
    more = rows(0, 65).union(rows(10_000, 10_001))
    [failed] = fs.validate(more, load(rules_yaml(suggested))).failed.collect()
    assert (failed.code, len(failed.reasons)) == ("C.10000", 2)
