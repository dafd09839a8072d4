"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Where a spreadsheet may see a cell begin: at the start, or after a character that it is set to split on.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write rows as CSV. An apostrophe goes before whatever could be read as a formula."""
    out = csv.writer(text := io.StringIO())
    out.writerow(header)
    out.writerows([_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
