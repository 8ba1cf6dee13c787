"""One way to read a column of text as values of a type."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

_FORMS = bytes.maketrans(b"23456789", b"11111111")
_FEW = 200  # Python matches this many texts in the time that Arrow takes to compile a pattern


@dataclass(frozen=True, eq=False)
class Texts:
    """Strings, none of them null, and the few forms that they have."""

    values: pa.Array

    @cached_property
    def forms(self) -> pa.Array:
        """The distinct texts that are left when every digit but 0 is spelled as 1."""
        validity, offsets, data = self.values.buffers()
        respelled = pa.py_buffer(data.to_pybytes().translate(_FORMS) if data else b"")
        return pa.Array.from_buffers(
            pa.string(), len(self.values), [validity, offsets, respelled], 0, self.values.offset
        ).unique()


@dataclass(frozen=True, eq=False)
class Reading:
    """Texts that match `pattern` become values of `type` through `convert`.

    The pattern must suit both Python and RE2. If it goes `by_form`, it treats the digits 1 to 9
    alike. `convert` raises `ArrowInvalid` for a text that has the right form but no such value, as
    30 February has none. `keeps_values` replaces that trial where it would be wasted, or where a
    conversion could succeed and yet change a value. Whatever fits a reading that this one `widens`
    fits this one too.
    """

    type: pa.DataType
    pattern: str
    convert: Callable[[pa.Array], pa.Array]
    decimal: str | None = None
    date_order: str | None = None
    keeps_values: Callable[[Texts], bool] | None = None
    widens: tuple["Reading", ...] = ()
    by_form: bool = False

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def matches(self, text: str) -> bool:
        return self._compiled.fullmatch(text) is not None

    def matching(self, texts: pa.Array) -> pa.Array:
        return pc.match_substring_regex(texts, f"^(?:{self.pattern})$")

    def fits(self, texts: Texts) -> bool:
        """Whether every one of `texts` can be read this way."""
        tried = texts.forms if self.by_form else texts.values
        if len(tried) > _FEW:
            return self.matching(tried).false_count == 0 and self._have_values(texts)
        return all(map(self.matches, tried.to_pylist())) and self._have_values(texts)

    def misfits(self, texts: pa.Array) -> pa.Array:
        """Those of `texts` that cannot be read this way."""
        if self.fits(Texts(texts)):
            return texts[:0]
        has_form = self.matching(texts)
        without_value = self._without_value(texts.filter(has_form))
        return pa.concat_arrays([texts.filter(pc.invert(has_form)), *without_value])

    def _without_value(self, texts: pa.Array) -> list[pa.Array]:
        if len(texts) == 0 or self._have_values(Texts(texts)):
            return []
        if (half := len(texts) // 2) == 0:
            return [texts]
        halves = (pa.concat_arrays([part]) for part in (texts[:half], texts[half:]))
        return [misfit for part in halves for misfit in self._without_value(part)]

    def _have_values(self, texts: Texts) -> bool:
        if self.keeps_values:
            return self.keeps_values(texts)
        try:
            self.convert(texts.values)
        except pa.ArrowInvalid:
            return False
        return True


def any_has(texts: pa.Array, pattern: str) -> bool:
    """Whether `pattern`, which must suit both Python and RE2, is found in any of `texts`."""
    if len(texts) > _FEW:
        return bool(pc.match_substring_regex(texts, pattern).true_count)
    return any(map(re.compile(pattern, re.ASCII).search, texts.to_pylist()))
