"""Small pieces of English for notes and messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """`counted(1200, "gene")` is "1,200 genes"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def quoted(text: str, longest: int = 40) -> str:
    """Text from a file, cut to one short line."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= longest else f'"{line[: longest - 1]}…"'


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
