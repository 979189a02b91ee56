"""Markdown tables that also line up in a terminal."""

from collections.abc import Sequence


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Columns after the first `text_columns` hold numbers and are aligned right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * width if i < text_columns else "-" * (width - 1) + ":"
            for i, width in enumerate(widths)]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) if i < text_columns else cell.rjust(width)
                          for i, (cell, width) in enumerate(zip(row, widths))) + " |"
        for row in (header, rule, *rows))
