from kfp.dsl import Artifact, Output

from mavex.components.image import component


@component
def fetch_models(config: str, recipe: Output[Artifact]) -> None:
    """Stores the pretrained models that the config, which is JSON, names."""
    import msgspec

    from mavex.components.task import save, task
    from mavex.method.config import Config
    from mavex.training import prepare

    with task() as home:
        save(recipe, prepare.fetch_models(home, msgspec.json.decode(config, type=Config)))
