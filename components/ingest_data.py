from kfp.dsl import Dataset, Output

from mavex.components.image import component


@component
def ingest_data(data: str, rows: Output[Dataset]) -> None:
    """Reads the data folder's questions."""
    from pathlib import Path

    from mavex.components.task import save, task
    from mavex.data.ingest import read_rows

    with task():
        save(rows, read_rows(Path(data)))
