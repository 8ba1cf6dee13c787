"""The spellings of inputs and outputs, and the secrets in them. This module imports no Spark."""

import re
from collections.abc import Mapping

TABLE, SOURCE, JDBC, HTTP = "table:", "source:", "jdbc:", ("http://", "https://")

SQLITE_ENDINGS = ("sqlite", "sqlite3", "db")
WORKBOOK_ENDINGS = ("xlsx", "xlsm", "xlsb", "xls", "ods")

# What follows a # names a part of the input, and stands for one of these options.
_PART_OPTIONS = {
    **dict.fromkeys(SQLITE_ENDINGS, "sql_table"),
    **dict.fromkeys(WORKBOOK_ENDINGS, "sheet"),
    "xml": "row_tag",
}
_PART = re.compile(rf"(.*\.({'|'.join(_PART_OPTIONS)})(?:\.gz|\.bz2)?)#([^/]+)", re.IGNORECASE)
_JDBC_PART = re.compile(r"(jdbc:.*)#([^\W\d][\w.$]*)")

# A password may hold a slash or an @, so it runs to the last @. Digits and a slash are a port.
_USER = re.compile(r"(?<=://)(?:[^\s/:@]*:(?!\d{1,5}/)\S{0,256}|[^\s/:@]+)@")
_ORACLE_USER = re.compile(r"(jdbc:oracle:\w+:)[^\s@]\S*@")
_ADDRESS = re.compile(r"(?:://|jdbc:)(?:\{[^}]*\}|[^\s'\"])+")
_VALUE = re.compile(r"([?&;:,/(][\w.%\[\]-]+=)(?:\{[^}]*\}|[^&;])*")
_QUERY_VALUE = re.compile(r"([?&;][\w.%\[\]-]+=)[^&;]*")
_BARE_QUERY = re.compile(r"(https?://[^\s?'\"]*\?)[^\s&='\"]++(?!=)")
_SECRET_KEY = re.compile(r"pass|pwd|secret|token|key|cred|auth|jaas|connection|sas", re.IGNORECASE)


def is_external(location: str) -> bool:
    """Whether `location` is on no file system."""
    return location.lower().startswith((TABLE, SOURCE, JDBC, *HTTP))


def split_part(location: str) -> tuple[str, dict[str, str]]:
    """`shop.sqlite#orders` as the file, and as the option that names the table."""
    if found := _JDBC_PART.fullmatch(location):
        return found[1], {"sql_table": found[2]}
    if not is_external(location) and (found := _PART.fullmatch(location)):
        return found[1], {_PART_OPTIONS[found[2].lower()]: found[3]}
    return location, {}


def masked(text: str) -> str:
    """`text` without the user names, passwords and query values of any URIs in it."""
    text = _ORACLE_USER.sub(r"\1***@", _USER.sub("***@", text))
    return _ADDRESS.sub(_without_values, _BARE_QUERY.sub(r"\1***", text))


def masked_options(options: Mapping[str, object]) -> dict[str, str]:
    """A data source's options, without the values whose names suggest a secret."""
    return {key: "***" if _SECRET_KEY.search(key) else masked(str(options[key])) for key in options}


def scrubbed(message: str, location: str, options: Mapping[str, str]) -> str:
    """A driver's `message`, which may quote its address or a secret option, without them."""
    message = message.replace(location, masked(location))
    settings = [*options.items(), *re.findall(r"(\w+)=([^&;]+)", location)]
    for secret in (value for key, value in settings if value and _SECRET_KEY.search(key)):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
    return masked(message)


def _without_values(address: re.Match[str]) -> str:
    if address[0].startswith(JDBC):
        return _VALUE.sub(r"\1***", address[0])
    return _QUERY_VALUE.sub(r"\1***", address[0])
