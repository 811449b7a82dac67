from kfp.dsl import Dataset, Output

from mavex.components.image import component


@component
def ingest_data(data: str, rows: Output[Dataset]) -> None:
    """Reads the data folder's questions."""
    from mavex.components.task import save, task
    from mavex.data.ingest import read_rows
    from mavex.data.location import data_folder

    with task() as home:
        save(rows, read_rows(data_folder(home, data)))
