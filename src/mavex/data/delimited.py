"""CSV as spreadsheets save it: with any separator, and with rows of unequal length. Every cell is text."""

import io
import re
from pathlib import Path

import duckdb

from mavex.api.errors import MavexError
from mavex.data.table import read_text


def read_delimited(path: Path) -> list[list[str]]:
    # DuckDB passes over empty lines, which would shift the rows' numbers.
    file = io.StringIO(re.sub(r"(?m)^\n", " \n", read_text(path)))
    try:
        with duckdb.connect() as database:
            # Left to itself, it may take an apostrophe for a quote and "#1.jpg" for a comment.
            rows = database.read_csv(
                file,
                header=False,
                all_varchar=True,
                quotechar='"',
                escapechar='"',
                comment="",
                null_padding=True,
                sample_size=-1,
                parallel=False,
            ).fetchall()
    except duckdb.Error as error:
        raise MavexError(f"{path} cannot be read as a table; check its quotation marks ({_cause(error)})") from None
    return [[cell or "" for cell in row] for row in rows]


def _cause(error: duckdb.Error) -> str:
    found = re.search(r"Line: (\d+)", str(error))
    return f"near line {found[1]}" if found else "no separator fits every row"
