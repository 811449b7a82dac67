from kfp.dsl import Artifact, Output

from mavex.components.image import component


@component
def fetch_models(config: str, recipe: Output[Artifact]) -> None:
    """Stores the pretrained models that the config, which is JSON, names."""
    import msgspec

    from mavex.components.task import save, task
    from mavex.config import Config
    from mavex.steps import prepare

    with task() as home:
        save(recipe, prepare.fetch_models(home, msgspec.json.decode(config, type=Config)))
