"""The spellings of numbers and of booleans."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from firesteel.io.inference.reading import Reading, Texts, any_has

BOOLEAN = Reading(pa.bool_(), "(?i:true|false)", partial(pc.cast, target_type=pa.bool_()))

CURRENCIES = "$€£¥"

# In order of preference. The decimals take what the type before them would change.
_INFERRED_TYPES = (pa.int64(), pa.decimal128(38, 0), pa.float64(), pa.decimal128(38, 18))
_MINUS = "\N{MINUS SIGN}"
_SPACERS = "'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_GROUPERS = {".": ",", ",": "."}
_PAST_A_DOUBLE = r".{16}|[eE][-+]?\d{3}"  # 15 digits fit
_NOT_FINITE = "[-+]?(?i:nan|inf|infinity)"


def inferred_numbers() -> Iterator[Reading]:
    """The readings that cannot turn a code into a number: no 00420 and no +4930123456."""
    plain: dict[pa.DataType, Reading] = {}
    for mark, type in product((None, ".", ","), _INFERRED_TYPES):
        pattern = _pattern(type, mark, digits=r"0|[1-9]\d*", plus="")
        convert, check = partial(_convert, type, mark), _check(type, mark)
        if mark == "." or (mark and is_whole(type)):
            narrower: tuple[Reading, ...] = (plain[type],)
        else:
            narrower = (plain[pa.int64()],) if pa.types.is_decimal(type) else ()
        reading = Reading(type, pattern, convert, mark, None, check, narrower, by_form=True)
        plain.setdefault(type, reading)
        yield reading


def declared_numbers(type: pa.DataType) -> Iterator[Reading]:
    """The readings of a column that is said to be of `type`. The last are for amounts of money."""
    numbers: dict[str | None, Reading] = {}
    for mark in (None, ".", ","):
        pattern = _pattern(type, mark, digits=r"\d+", plus=r"\+")
        narrower = (numbers[None],) if mark == "." else ()
        convert = partial(_convert, type, mark)
        numbers[mark] = Reading(type, pattern, convert, mark, widens=narrower, by_form=True)
    yield from numbers.values()
    for mark, currency in product(".,", CURRENCIES):
        pattern = f"{numbers[mark].pattern}|{_amount(type, mark, re.escape(currency))}"
        convert = partial(_convert_amounts, type, mark)
        yield Reading(type, pattern, convert, mark, widens=(numbers[mark],), by_form=True)


def is_number(type: pa.DataType) -> bool:
    return bool(is_whole(type) or pa.types.is_floating(type) or pa.types.is_decimal(type))


def is_whole(type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type) or (pa.types.is_decimal(type) and type.scale == 0))


def _pattern(type: pa.DataType, mark: str | None, digits: str, plus: str) -> str:
    """Without a `mark`, the spelling of programs; with one, also thousands and a true minus."""
    minus = "-" + (_MINUS if mark else "")
    if mark:
        digits += rf"|[1-9]\d{{0,2}}(?:[{_GROUPERS[mark]}{_SPACERS}]\d{{3}})+"
    whole = f"[{minus}{plus}]?(?:{digits})"
    if is_whole(type):
        return whole
    # A plus or a plain space is safe beside a fraction; without one it may be a phone number's.
    spaced = r"|[1-9]\d{0,2}(?: \d{3})+" if mark else ""
    point = f"[{mark or '.'}]"
    finite = rf"(?:{whole}|[{minus}+]?(?:{digits}{spaced})?{point}\d+)(?:[eE][-+]?\d{{1,3}})?"
    return f"{finite}|{_NOT_FINITE}" if pa.types.is_floating(type) else finite


def _amount(type: pa.DataType, mark: str, currency: str) -> str:
    """With a currency sign or a minus on either side, or with brackets for a minus."""
    size = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_GROUPERS[mark]}{_SPACERS} ]\d{{3}})+)"
    size += "" if is_whole(type) else rf"(?:[{mark}]\d+)?"
    gap, minus = f"[{_SPACERS[1:]} ]*", f"[-{_MINUS}]"
    unsigned = f"(?:{currency}{gap}{size}|{size}(?:{gap}{currency})?)"
    sign_first = rf"{currency}{gap}(?:{minus}{size}|\({size}\))"
    return rf"{minus}?{unsigned}|{unsigned}{minus}|\({unsigned}\)|{sign_first}"


def _convert_amounts(type: pa.DataType, mark: str, texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(texts, f"[{CURRENCIES})]", "")
    texts = pc.replace_substring_regex(texts, f"^(.*)[-{_MINUS}]$", r"-\1")
    return _convert(type, mark, pc.replace_substring(texts, "(", "-"))


def _plain(texts: pa.Array, mark: str | None) -> pa.Array:
    if mark is None:
        return texts
    if any_has(texts.drop_null(), f"[^-+0-9{mark}]"):
        texts = pc.replace_substring_regex(texts, f"[{_GROUPERS[mark]}{_SPACERS} ]", "")
        texts = pc.replace_substring(texts, _MINUS, "-")
    return pc.replace_substring(texts, mark, ".")


def _convert(type: pa.DataType, mark: str | None, texts: pa.Array) -> pa.Array:
    texts = _plain(texts, mark)
    if pa.types.is_decimal(type):
        # Arrow's own parser overflows in silence on very long numbers.
        return pa.array([text and Decimal(text) for text in texts.to_pylist()], type)
    return (pc.ascii_ltrim(texts, "+") if pc.starts_with(texts, "+").true_count else texts).cast(
        type
    )


def _check(type: pa.DataType, mark: str | None) -> Callable[[Texts], bool]:
    if pa.types.is_decimal(type):
        return partial(_have_room, type, mark)
    return partial(_doubles_keep_digits if pa.types.is_floating(type) else _fit_64_bits, mark)


def _have_room(type: pa.DataType, mark: str | None, texts: Texts) -> bool:
    too_long = rf"[eE]|^[-+]?\d{{{type.precision - type.scale + 1}}}|\.\d{{{type.scale + 1}}}"
    return not any_has(_plain(texts.forms, mark), too_long)


def _fit_64_bits(mark: str | None, texts: Texts) -> bool:
    try:
        if any_has(texts.forms, ".{19}"):  # 18 digits fit
            _convert(pa.int64(), mark, texts.values)
    except pa.ArrowInvalid:
        return False
    return True


def _doubles_keep_digits(mark: str | None, texts: Texts) -> bool:
    """Whether each double, printed to as many digits as its text has, gives that text's value."""
    if not any_has(texts.forms, _PAST_A_DOUBLE):
        return True
    long = _plain(texts.values, mark)
    long = long.filter(pc.match_substring_regex(long, _PAST_A_DOUBLE))
    respelled = pc.not_equal(long, _convert(pa.float64(), None, long).cast(pa.string()))
    return all(map(_is_rounding_of_a_double, long.filter(respelled).to_pylist()))


def _is_rounding_of_a_double(text: str) -> bool:
    written, value = Decimal(text), float(text)
    places = len(written.as_tuple().digits) - 1
    return written in (Decimal(repr(value)), Decimal(f"{value:.{places}e}"))
