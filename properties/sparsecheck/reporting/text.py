"""Text from users and solvers, made safe to show."""

import re

# Controls, lone surrogates, the characters that XML forbids, and those that reorder or break lines.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: object) -> str:
    """The text with each control character, line breaks included, spelt out as Python would."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def visible(text: object) -> str:
    """As `one_line`, but line breaks stay."""
    return "\n".join(map(one_line, str(text).split("\n")))


def number(value: float | None) -> str:
    """Four digits, or up to nine where fewer would round a ratio onto the bound at 1."""
    if value is None:
        return ""
    return next((text for digits in range(4, 10) if (text := f"{value:.{digits}g}") != "1"), "1")
