import asyncio
from argparse import Namespace

from mavex.api.client import AsyncClient
from mavex.api.errors import MavexError
from mavex.cli.bars import showing_progress
from mavex.cli.printing import show
from mavex.predict.run import Tally, predict


def main(options: Namespace) -> None:
    async def run() -> Tally:
        async with AsyncClient(options.url, options.timeout) as client:
            return await predict(
                client,
                options.file,
                options.output,
                options.concurrency,
                options.item_column,
                options.candidates_column,
            )

    with showing_progress():
        tally = asyncio.run(run())
    counts = f"{tally.answered:,} answered, {tally.kept:,} kept from before, {tally.failed:,} with an error"
    show(tally, [f"{options.output}: {counts}"], options.json)
    if not (tally.answered or tally.kept):
        raise MavexError(f"no row was answered; see the errors in {options.output}")
