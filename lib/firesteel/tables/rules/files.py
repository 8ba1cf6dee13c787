"""Rules to and from YAML."""

from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from firesteel.errors import DataError, UsageError
from firesteel.tables.rules.model import Rules

_LARGEST_FILE = 2**20


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that `NO` stays a country and `00420` a postcode."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        for key, times in Counter(key.value for key, _ in node.value).most_common(1):
            if times > 1:
                raise yaml.MarkedYAMLError(None, None, f"{key!r} is given twice", node.start_mark)
        return mapping


def load_rules(path: str | PathLike[str]) -> Rules:
    """Read and check a file that holds `rules` and perhaps `max_rejected`, or just the list."""
    try:
        if Path(path).stat().st_size > _LARGEST_FILE:
            raise UsageError("It is over 1 MB, the limit. Put long lists in a table to refer to.")
        found = yaml.load(Path(path).read_text(encoding="utf-8-sig"), _Loader)
        return Rules(**found) if isinstance(found, dict) else Rules(rules=found)
    except OSError as error:
        raise DataError(f"Cannot read the rules in {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}, line {line}: {error.problem}.") from None
    except (yaml.YAMLError, UnicodeDecodeError, RecursionError):
        raise UsageError(f"{path} is not a rules file. It must be YAML, in UTF-8.") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def rules_yaml(rules: list[dict[str, Any]]) -> str:
    return yaml.safe_dump({"rules": rules}, sort_keys=False, allow_unicode=True, width=100)
