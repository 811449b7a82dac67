from kfp.dsl import HTML, Dataset, Input, Output

from mavex.components.image import component


@component
def validate_data(data: str, rows: Input[Dataset], limit: int, questions: Output[Dataset], docs: Output[HTML]) -> None:
    """Checks all rows, then keeps `limit` of each split; 0 keeps all."""
    from pathlib import Path

    from mavex.components.task import load, save, task
    from mavex.data.ingest import cap
    from mavex.data.location import with_local_photos
    from mavex.data.table import Row
    from mavex.data.validation import validate
    from mavex.training.photos import share_photos

    with task() as home:
        site = Path(docs.path)
        docs.uri += "/index.html"
        checked = validate(with_local_photos(home, data, load(rows, list[Row])), site)
        save(questions, kept := cap(checked, limit or None))
        share_photos(home, kept)
