"""Numbers as people read them, and users' text made safe for each kind of output."""

import re

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
_COUNT_UNITS = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""))
TIMES = "\N{MULTIPLICATION SIGN}"


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal or break a table's row."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def markdown(text: str) -> str:
    """Escape text for a Markdown paragraph or table cell."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet(text: str) -> str:
    """Keep a spreadsheet from reading text as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def three_digits(value: float) -> str:
    if value >= 99.95:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


def _scaled(value: float, units: tuple[tuple[float, str], ...]) -> tuple[float, str]:
    scale, unit = next((entry for entry in units if value >= entry[0] * 0.9995), units[-1])
    return value / scale, unit


def seconds(value: float) -> str:
    """0.00123 as `1.23 ms`."""
    scaled, unit = _scaled(value, _TIME_UNITS)
    return f"{three_digits(scaled)} {unit}"


def ratio(value: float) -> str:
    """A ratio to three digits, with a multiplication sign."""
    return three_digits(value) + TIMES


def count(value: float) -> str:
    """12345 as `12,345`."""
    return f"{value:,.0f}"


def compact(value: float) -> str:
    """12000 as `12k`."""
    scaled, unit = _scaled(value, _COUNT_UNITS)
    return f"{scaled:.3g}{unit}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 case`, `2 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
