"""Streams a table of photos and questions through a server."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from msgspec import Struct
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_random_exponential

from mavex.api.answers import Answer
from mavex.api.client import AsyncClient
from mavex.api.errors import InvalidInputError, MavexError, OverloadedError, RestartingError, UnavailableError
from mavex.core import progress
from mavex.data.sheet import Record, column_name, find_photo, read_sheet
from mavex.predict.output import Asked, Predictions
from mavex.storage.locks import lock_or_refuse

OVERLOAD_SECONDS = 600


class Tally(Struct):
    """`kept` rows were answered by an earlier run."""

    answered: int = 0
    failed: int = 0
    kept: int = 0


async def predict(
    client: AsyncClient, table: Path, output: Path, concurrency: int, items: str = "", candidates: str = "candidates"
) -> Tally:
    """A row that fails gets its error. A server that fails stops the run, which a later one resumes.

    `items` and `candidates` name columns. A labelled table's `item` is a label, so by default no item is sent.
    """
    if not (records := read_sheet(table)):
        raise MavexError(f"{table} has no rows")
    if output.exists() and output.samefile(table):
        raise MavexError("the output must not be the input; choose another --output")
    _check_columns(table, records, items, candidates)
    rows, items, candidates = [_read(record) for record in records], column_name(items), column_name(candidates)
    first: dict[Asked, Record] = {}
    for (asked, _), record in zip(rows, records, strict=True):  # a resumed run could not tell their answers apart
        earlier = first.setdefault(asked, record)
        if any(record.values(column) != earlier.values(column) for column in (items, candidates) if column):
            raise MavexError(f"{earlier.place} and {record.place} differ only in item or candidates; give each an id")

    faults: list[str] = []  # the server's own, which are not the rows'

    async def answer(place: int) -> Answer | str:
        asked, fault = rows[place]
        try:
            if fault:
                raise InvalidInputError(fault)
            item, given = items and records[place].text(items), records[place].texts(candidates)
            return await _ask(client, find_photo(table, asked.image), asked.question, item, given)
        except UnavailableError as error:
            raise type(error)(f"{error}. Answers so far are kept; run again to resume") from None
        except MavexError as error:
            if not isinstance(error, InvalidInputError):
                faults.append(f"{records[place].place}: {error}")
            return f"{records[place].place}: {error}"

    with _alone(output):
        predictions = Predictions(output, [asked for asked, _ in rows])
        tally = Tally(kept=len(rows) - len(places := predictions.unanswered()))
        waiting = (asyncio.create_task(answer(place)) for place in places)
        running = deque(islice(waiting, concurrency))
        try:
            for done, place in enumerate(places):
                progress.report("Answering", tally.kept + done, len(rows))
                predictions.add(place, result := await running.popleft())
                running.extend(islice(waiting, 1))
                tally.answered += isinstance(result, Answer)
                tally.failed += isinstance(result, str)
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        predictions.finish()
    progress.report("Answering", len(rows), len(rows))
    if faults:
        raise MavexError(f"the server failed on {len(faults):,} row(s); run again to retry them ({faults[0]})")
    return tally


def _check_columns(table: Path, records: list[Record], *names: str) -> None:
    """Only the default column of candidates may be absent."""
    for name in set(names) - {"", "candidates"}:
        if column_name(name) not in {column for record in records for column, _ in record.cells}:
            raise MavexError(f"{table} has no column {name}")


def _read(record: Record) -> tuple[Asked, str | None]:
    """The row, and why it cannot be asked."""
    cells, fault = dict.fromkeys(Asked._fields, ""), record.fault
    for column in cells:
        try:
            cells[column] = record.text(column)
        except InvalidInputError as error:
            fault = str(error)
    return Asked(**cells), fault or (None if cells["image"] else "no image is named")


@retry(
    retry=retry_if_exception_type((OverloadedError, RestartingError)),
    wait=wait_random_exponential(0.25, max=10),
    stop=stop_after_delay(OVERLOAD_SECONDS),
    reraise=True,
)
async def _ask(client: AsyncClient, photo: Path, question: str, item: str, given: list[str]) -> Answer:
    return await (
        client.validate(photo, question, given, item=item) if given else client.ask(photo, question, item=item)
    )


@contextmanager
def _alone(output: Path) -> Iterator[None]:
    path = output.with_name(f".{output.name}.lock")
    lock = lock_or_refuse(path, f"another run is writing {output}; wait for it, or choose another --output")
    try:
        with lock:
            yield
    except OSError as error:
        raise MavexError(f"cannot write {output}: {error.strerror}. Answers so far are kept") from None
    finally:
        path.unlink(missing_ok=True)
