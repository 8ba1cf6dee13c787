import csv
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.errors import DataError, UsageError
from firesteel.io.formats.log_parser import GRAMMARS, LogParser, log_format

NEW_YEAR = "Dec 31 23:59:50 h a: x\nJan  1 00:00:10 h a: y\nFeb 29 09:00:00 h a: z\njunk"
AS_OF = date(2024, 3, 1)
LINES = {
    "<34>Oct 11 22:14:15 my su[7]: 'su root' failed": (
        "syslog",
        "time=2023-10-11 22:14:15|facility=auth|severity=crit|host=my|app=su|pid=7"
        "|message='su root' failed",
    ),
    "2024-01-05T10:00:00.123456+01:00 web CRON[9]: a: b": (
        "syslog",
        "time=2024-01-05T10:00:00.123456+01:00|host=web|app=CRON|pid=9|message=a: b",
    ),
    "Jan  5 10:00:00 web last message repeated 2 times: x": (
        "syslog",
        "time=2024-01-05 10:00:00|host=web|message=last message repeated 2 times: x",
    ),
    '<165>1 2003-10-11T22:14:15.003Z my app - ID47 [a@1 k="\\"] x"][b@1] \ufeffAn event': (
        "syslog",
        "time=2003-10-11T22:14:15.003Z|facility=local4|severity=notice|host=my|app=app"
        '|message_id=ID47|structured_data=[a@1 k="\\"] x"][b@1]|message=An event',
    ),
    "<0>1 - - - - - -": ("syslog", "facility=kern|severity=emerg"),
    '::1 - Jo Doe [10/Oct/2000:13:55:36 -0700] "GET /a b HTTP/1.0" 200 -': (
        "access-log",
        "time=10/Oct/2000 13:55:36 -0700|client=::1|user=Jo Doe|method=GET|path=/a b"
        "|protocol=HTTP/1.0|status=200",
    ),
    'x.org:80 c - - [10/Oct/2000:13:55:36 +0000] "\\x16\\x03" 400 5 "-" "a \\"é\\"" "fwd" 0.1': (
        "access-log",
        "time=10/Oct/2000 13:55:36 +0000|site=x.org:80|client=c|path=\\x16\\x03|status=400|bytes=5"
        '|agent=a \\"é\\"|extra="fwd" 0.1',
    ),
    "[Fri Sep 09 10:42:29.902022 2011] [core:error] [pid 3:tid 4] [client ::1:80] No file": (
        "error-log",
        "time=2011-09-09 10:42:29.902022|module=core|level=error|pid=3|thread=4|client=::1:80"
        "|message=No file",
    ),
}


def fields(format, text):
    parsed = LogParser(format, AS_OF if format == "syslog" else None).parse(text.encode())
    return parsed, {name: values.to_pylist() for name, values in parsed.columns.items()}


@pytest.mark.parametrize("line", LINES)
def test_each_form_of_line(line):
    format, expected = LINES[line]
    assert log_format(f"{line}\n".encode()) == (None if "repeated" in line else format)
    found = fields(format, f"{line}\r\n")[1]
    assert "|".join(f"{name}={value}" for name, (value,) in found.items() if value) == expected


@given(
    st.sampled_from(list(GRAMMARS)),
    st.lists(st.tuples(st.sampled_from(list(LINES)), st.integers(0, 90), st.text(max_size=3))),
)
def test_every_damaged_line_is_a_row_or_a_fault(format, edits):
    text = "".join(f"{line[:at]}{new}{line[at + 1 :]}\n" for line, at, new in edits)
    parsed, found = fields(format, text)
    rows = [parsed.line_of(row) for row in range(parsed.rows)]
    faults = [fault.line for fault in parsed.faults if not fault.stops]
    filled = [n for n, line in enumerate(text.encode().splitlines()) if line.strip(b" \t")]
    assert sorted(rows + faults) == filled
    assert {len(values) for values in found.values()} == {parsed.rows}


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(0, 364))
def test_the_year_is_the_latest_that_is_not_in_the_future(as_of, days_before):
    day = date.fromordinal(as_of.toordinal() - days_before)
    parsed = LogParser("syslog", as_of).parse(f"{day:%b} {day.day:2} 23:59:59 h a: x".encode())
    assert (parsed.columns["time"].to_pylist(), parsed.faults) == ([f"{day} 23:59:59"], [])


def test_years_follow_the_turn_of_the_year_and_junk_is_set_aside(make, load):
    path = make("messages", NEW_YEAR)
    with pytest.raises(DataError, match="line 4: not a line of syslog"):
        load(path, as_of="2024-03-01")
    source = load(path, as_of="2024-03-01", on_bad_rows="reject")
    times = [row.time for row in source.data.collect()]
    assert [time.year for time in times] == [2023, 2024, 2024]
    assert (times[1] - times[0]).total_seconds() == 20
    assert source.data.columns == ["time", "host", "app", "pid", "message"]
    assert [row[1:3] for row in source.rejects.collect()] == [(4, "junk")]


def test_no_year_is_guessed(make, load):
    path = make("messages", "Dec 31 23:59:50 h a: x")
    source = load(path)
    assert source.data.first().time == "Dec 31 23:59:50"
    assert "`as_of`" in source.notes[0]
    with pytest.raises(UsageError, match=r"no year.*`as_of`"):
        load(path, types={"time": "timestamp"})


@pytest.mark.parametrize(
    ("as_of", "cause"), [(date(2024, 1, 15), "runs on past"), (date(2025, 3, 1), "no leap year")]
)
def test_a_year_that_cannot_be_right_stops_the_read(as_of, cause):
    fault = LogParser("syslog", as_of).parse(NEW_YEAR.encode()).faults[0]
    assert (fault.line, fault.stops, cause in fault.cause) == (2, True, True)
    assert "`as_of`" in fault.advice


def test_a_table_that_starts_with_times_is_no_log():
    assert log_format(b"2024-01-05T10:00:00Z north 12.5\n") is None


def test_a_log_of_another_kind_names_the_option(make, load):
    with pytest.raises(DataError, match=r"neither syslog.*`format`"):
        load(make("app.log", "INFO started\nINFO stopped\n"))


@pytest.mark.parametrize(
    ("name", "host", "pid", "misfits"),
    [("Linux", "Level", "PID", 8), ("OpenSSH", "Component", "Pid", 0)],
)
def test_loghub_syslog(real_data, load, name, host, pid, misfits):
    path = real_data / "logs" / "loghub" / f"{name}_2k.log"
    with open(f"{path}_structured.csv", newline="") as file:  # noqa: PTH123
        expected = list(csv.DictReader(file))
    found = load(path, as_of="2005-12-31").data.collect()
    assert [row.app for row in found].count(None) == misfits
    for row, truth in zip(found, expected, strict=True):
        assert (f"{row.time:%T}", row.host) == (truth["Time"], truth[host])
        if row.app:
            assert (str(row.pid or ""), row.message.strip()) == (truth[pid], truth["Content"])
        else:
            assert row.message.endswith(truth["Content"])


def test_apache_error_log(real_data, load):
    path = real_data / "logs" / "loghub" / "Apache_2k.log"
    with open(f"{path}_structured.csv", newline="") as file:  # noqa: PTH123
        expected = [(row["Time"], row["Level"], row["Content"]) for row in csv.DictReader(file)]
    assert expected == [
        (f"{time:%a %b %d %T %Y}", level, f"[client {client}] " * bool(client) + message)
        for time, level, client, message in load(path).data.collect()
    ]


def test_apache_access_log(real_data, load):
    source = load(real_data / "logs" / "apache-access" / "apache_logs.gz", on_bad_rows="reject")
    assert (source.rows, [row.line for row in source.rejects.collect()]) == (9999, [8899])
    facts = source.data.selectExpr("count_if(bytes IS NULL)", "unix_seconds(first(time))").first()
    assert facts == (669, datetime(2015, 5, 17, 10, 5, 3, tzinfo=UTC).timestamp())
