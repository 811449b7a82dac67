from kfp.dsl import HTML, Artifact, Dataset, Output

from mavex.components.image import component


@component
def validate_data(
    data: str, limit: int, questions: Output[Dataset], parts: Output[Artifact], docs: Output[HTML]
) -> None:
    """Checks the catalogue and all questions, then keeps `limit` of each split; 0 keeps all."""
    from pathlib import Path

    from mavex.components.task import save, task
    from mavex.data.location import data_folder
    from mavex.training.photos import share_photos
    from mavex.training.survey import Survey, keeping_data_docs

    with task() as home:
        site, survey = Path(docs.path), Survey(data_folder(home, data))
        docs.uri += "/index.html"
        with keeping_data_docs(home, site):
            save(questions, kept := survey.questions(site, limit or None))
        save(parts, survey.parts)
        share_photos(home, kept)
