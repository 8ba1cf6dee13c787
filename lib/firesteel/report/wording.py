"""Names and numbers as a reader would write them."""


def label(name: str) -> str:
    """A name in prose: `test_rows` is "Test rows"."""
    return name.replace("_", " ").capitalize()


def number(value: float | int | None) -> str:
    """Counts in full, and other numbers to the precision at which people compare them."""
    if value is None:
        return "undefined"
    if isinstance(value, int) or 1000 <= abs(value) < 1e15:
        return f"{round(value):,}"
    if 0 < abs(value) < 1e-4:
        return f"{value:.2g}"
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 10 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def amount(value: float | int | None) -> str:
    """A value from the data: no zeros are added, and a year gets no comma."""
    if value is None:
        return ""
    if isinstance(value, int) or 1000 <= abs(value) < 1e15:
        return f"{round(value):{',' * (abs(value) >= 10_000)}}"
    return f"{value:.4g}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
