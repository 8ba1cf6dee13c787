"""Lines of syslog and of web servers' logs, to columns of strings.

Each grammar is a regular expression, which Arrow runs on all lines at once, in linear time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firesteel.io.formats.log_times import apache_time, syslog_time, wrong_year
from firesteel.io.parsing import Fault, Parsed

Columns = dict[str, pa.Array]

YEAR_ADVICE = "Set the option `as_of` to the day on which the log ends."

_FACILITIES = (
    *("kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron"),
    *("authpriv", "ftp", "ntp", "audit", "alert", "clock", *(f"local{n}" for n in range(8))),
)
_SEVERITIES = ("emerg", "alert", "crit", "err", "warning", "notice", "info", "debug")

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CLOCK = r"\d\d:\d\d:\d\d(?:\.\d{1,6})?"
_ISO_TIME = rf"\d{{4}}-\d\d-\d\dT{_CLOCK}(?:Z|[-+]\d\d:?\d\d)"
_PRIORITY = r"<(?P<priority>1[0-8]\d|19[01]|0?\d?\d)>"
_QUOTED = r'(?:[^"\\]|\\.)*'
_RFC_3164 = (
    rf"(?:{_PRIORITY})?(?P<time>{_MONTH} +\d\d? {_CLOCK}|{_ISO_TIME}) +(?:(?P<host>[^ ]*[^ :]) +)?"
    r"(?:(?P<app>[^ :\[]+)(?:\[(?P<pid>[^\] ]*)\])?:(?: |$))?(?P<message>.*)"
)
_RFC_5424 = (
    rf"{_PRIORITY}1 (?P<time>{_ISO_TIME}|-) (?P<host>[^ ]+) (?P<app>[^ ]+) (?P<pid>[^ ]+) "
    rf'(?P<message_id>[^ ]+) (?P<structured_data>-|(?:\[(?:[^\]"]|"{_QUOTED}")+\])+)'
    "(?: \ufeff?(?P<message>.*))?"
)
_ACCESS = (
    r"(?:(?P<site>[^ :]+:\d+) )?(?P<client>[^ ]+) (?P<identity>[^ ]+) (?P<user>[^\[]+) "
    rf"\[(?P<time>\d\d/{_MONTH}/\d{{4}}:{_CLOCK} [-+]\d{{4}})\] "
    rf'"(?:(?P<method>[A-Z][A-Z_-]*) )?(?P<path>{_QUOTED}?)(?: (?P<protocol>HTTP/[\d.]+))?" '
    r"(?P<status>\d\d\d|-) (?P<bytes>\d{1,18}|-)"
    rf'(?: "(?P<referrer>{_QUOTED})" "(?P<agent>{_QUOTED})")?'
    rf'(?: (?P<extra>(?:[^"]|"{_QUOTED}")*))?'
)
_ERROR = (
    rf"\[\w\w\w (?P<time>{_MONTH} +\d\d? {_CLOCK} \d{{4}})\] "
    r"\[(?:(?P<module>\w*):)?(?P<level>\w+)\]"
    r"(?: \[pid (?P<pid>\d+)(?::tid (?P<thread>\d+))?\])?(?: \[client (?P<client>[^\] ]+)\])?"
    r" ?(?P<message>.*)"
)


class Grammar(NamedTuple):
    """`types` holds the columns in order, and `optional` those that many logs lack."""

    title: str
    patterns: tuple[str, ...]
    types: dict[str, str | None]
    optional: frozenset[str]
    respell_time: Callable[[pa.Array, date | None], pa.Array]


def _columns(names: str, **types: str | None) -> dict[str, str | None]:
    return dict.fromkeys(names.split(), "string") | types


GRAMMARS = {
    "syslog": Grammar(
        "syslog",
        (_RFC_3164, _RFC_5424),
        _columns(
            "time facility severity host app pid message_id structured_data message", pid=None
        ),
        frozenset({"facility", "severity", "message_id", "structured_data"}),
        syslog_time,
    ),
    "access-log": Grammar(
        "an access log",
        (_ACCESS,),
        _columns(
            "time site client identity user method path protocol status bytes referrer agent extra",
            status="bigint",
            bytes="bigint",
        ),
        frozenset({"site", "identity", "referrer", "agent", "extra"}),
        lambda stamps, _: pc.binary_replace_slice(stamps, 11, 12, " "),
    ),
    "error-log": Grammar(
        "Apache's error log",
        (_ERROR,),
        _columns("time module level pid thread client message", pid=None, thread=None),
        frozenset({"module", "pid", "thread", "client"}),
        apache_time,
    ),
}


@dataclass(frozen=True)
class LogParser:
    """A time with no year gets the latest that is not after `as_of`. Without that, it stays."""

    format: str
    as_of: date | None
    keeps_stamps: bool = False

    def parse(self, text: bytes) -> Parsed:
        grammar, lines = GRAMMARS[self.format], _lines(text)
        fields, is_good = _extracted(lines, grammar.patterns)
        good = np.flatnonzero(is_good).tolist()
        if len(good) < len(lines):
            fields = {name: values.filter(is_good) for name, values in fields.items()}
        bad = np.flatnonzero(~is_good & (pc.binary_length(lines).to_numpy() > 0)).tolist()
        faults = [self._fault(line, lines[line].as_py().encode()) for line in bad]
        if "priority" in fields:
            fields |= _by_name(fields["priority"])
        if not self.keeps_stamps:
            fields["time"] = grammar.respell_time(stamps := fields["time"], self.as_of)
            if self.as_of and (found := wrong_year(stamps, fields["time"])):
                row, cause = found
                raw = lines[good[row]].as_py().encode()
                faults = sorted([*faults, Fault(good[row], cause, raw, YEAR_ADVICE, stops=True)])
        absent = {name for name in grammar.optional if fields[name].null_count == len(good)}
        columns = {name: fields[name] for name in grammar.types if name not in absent}
        return Parsed(len(good), columns, good.__getitem__, faults)

    def unfinished(self, tail: bytes) -> Fault:
        return self._fault(0, tail)

    def _fault(self, line: int, raw: bytes) -> Fault:
        return Fault(line, f"not a line of {GRAMMARS[self.format].title}.", raw, "Mend the line.")


def log_format(head: bytes) -> str | None:
    """The grammar that at least half of the first lines follow."""
    lines = _lines(head.decode(errors="replace").encode())
    lines = lines.filter(pc.not_equal(lines, ""))[:20]
    for name, grammar in GRAMMARS.items():
        fields, is_good = _extracted(lines, grammar.patterns)
        if name == "syslog":  # a time and then words might as well be a table
            is_good = np.array(pc.is_valid(pc.coalesce(fields["app"], fields["priority"])))
        if len(lines) and is_good.mean() >= 0.5:
            return name
    return None


def _lines(text: bytes) -> pa.Array:
    if b"\r" in text:
        text = re.sub(b"\r\n?", b"\n", text)
    whole = pa.array([text.removesuffix(b"\n")]).view(pa.string())
    return pc.ascii_rtrim(pc.split_pattern(whole, "\n").values, " \t")


def _extracted(lines: pa.Array, patterns: tuple[str, ...]) -> tuple[Columns, np.ndarray]:
    """Each group's texts, and which lines match. A dash or nothing stands for a missing value."""
    fields: Columns = {}
    is_good = np.zeros(len(lines), bool)
    for pattern in patterns:
        found = pc.extract_regex(lines.view(pa.binary()), f"(?s)^(?:{pattern})$")
        is_good |= found.is_valid().to_numpy(zero_copy_only=False)
        for field, values in zip(found.type, found.flatten(), strict=True):
            values = values.view(pa.string())
            is_missing = pc.equal(values, "")
            if field.name != "message":
                is_missing = pc.or_(is_missing, pc.equal(values, "-"))
            if is_missing.true_count:
                values = pc.if_else(is_missing, None, values)
            fields[field.name] = pc.coalesce(fields.get(field.name, values), values)
    return fields, is_good


def _by_name(priorities: pa.Array) -> Columns:
    codes = priorities.cast(pa.int64())
    return {
        "facility": pa.array(_FACILITIES).take(pc.shift_right(codes, 3)),
        "severity": pa.array(_SEVERITIES).take(pc.bit_wise_and(codes, 7)),
    }
