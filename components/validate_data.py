from kfp.dsl import HTML, Dataset, Input, Output

from mavex.components.image import component


@component
def validate_data(rows: Input[Dataset], limit: int, questions: Output[Dataset], docs: Output[HTML]) -> None:
    """Checks all rows, then keeps `limit` of each split; 0 keeps all."""
    from pathlib import Path

    from mavex.components.task import load, save, task
    from mavex.data.ingest import cap
    from mavex.data.table import Row
    from mavex.data.validation import validate

    with task():
        site = Path(docs.path)
        docs.uri += "/index.html"
        save(questions, cap(validate(load(rows, list[Row]), site), limit or None))
