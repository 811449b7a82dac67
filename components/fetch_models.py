from kfp.dsl import Artifact, Input, Output

from mavex.components.image import component


@component
def fetch_models(config: str, parts: Input[Artifact], recipe: Output[Artifact]) -> None:
    """Stores the pretrained models that the config, which is JSON, names for the release's parts."""
    import msgspec

    from mavex.components.task import load, save, task
    from mavex.method.config import Config
    from mavex.method.recipe import Parts
    from mavex.training import prepare

    with task() as home:
        save(recipe, prepare.fetch_models(home, msgspec.json.decode(config, type=Config), load(parts, Parts)))
