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
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 10 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
