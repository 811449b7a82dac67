"""A release's model card: where it came from, what it scored, what it may be used for, and what it has seen."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct

from mavex.evaluation.gates.verdict import Verdict, read_verdicts
from mavex.evaluation.report import CAVEAT, OWN_CAVEAT
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry, flatten
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.release.manifest import Lineage, read_release
from mavex.storage.home import Home

# As their publishers state them.
LICENCES = {
    "Salesforce/blip-vqa-base": "BSD-3-Clause",
    "HuggingFaceTB/SmolVLM-500M-Instruct": "Apache-2.0",
    "google/owlvit-base-patch32": "Apache-2.0",
    "google/siglip-base-patch16-224": "Apache-2.0",
    "sentence-transformers/all-MiniLM-L6-v2": "Apache-2.0",
    "google/siglip2-base-patch16-224": "Apache-2.0",
    "facebook/dinov2-base": "Apache-2.0",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "Apache-2.0",
    "deepset/roberta-base-squad2": "CC BY 4.0",
    "google/flan-t5-large": "Apache-2.0",
    "en_core_web_md": "MIT",
}
SOURCE_LICENCES = {
    "catalogue": "your own photos and documents keep their terms",
    "gallery": "your own photos keep their terms",
    "articles": "CC BY-SA for Wikipedia's text",
    "wikipedia": "CC BY-SA for Wikipedia's text; your own documents keep their terms",
    "conceptnet": "CC BY-SA 4.0",
    "images": "each photo's own; many COCO photos are non-commercial",
    "solved": "that of the questions; OK-VQA is CC BY 4.0",
}
UNKNOWN = "not known to mavex; see its source"


class Part(Struct, frozen=True):
    role: str
    name: str
    digest: str
    licence: str


class Card(Struct, frozen=True):
    """`figures` are the accuracy and calibration metrics of its MLflow run."""

    release: str
    digest: str
    aliases: list[str]
    created: datetime
    run: str
    lineage: Lineage
    precision: str
    models: list[Part]
    knowledge: list[Part]
    contamination: list[str]
    figures: dict[str, float]
    verdicts: list[Verdict]
    config: Config

    def lines(self) -> Iterator[str]:
        yield f"Release {self.release} {' '.join(self.aliases)}".rstrip()
        yield f"Made {self.created:%Y-%m-%d %H:%M} UTC by mavex {self.lineage.mavex_version}, in {self.precision}"
        yield f"Digest {self.digest}, MLflow run {self.run}"
        yield "Data (the starter set, which measures nothing)" if self.lineage.starter else "Data"
        for split, digest in self.lineage.splits.items():
            yield f"  {split:<12}  {digest[:8]}  {self.lineage.counts[split]} questions"
        for title, parts in (("Pretrained models", self.models), ("Knowledge", self.knowledge)):
            yield title
            yield from (f"  {one.role:<14}  {one.digest[:8]}  {one.name} (licence: {one.licence})" for one in parts)
        yield "Contamination"
        yield from (f"  {line}" for line in self.contamination)
        yield "Figures"
        yield from (f"  {name}: {value:g}" for name, value in self.figures.items())
        yield from (line for verdict in self.verdicts for line in verdict.lines())


def describe(home: Home, registry: Registry, name: str) -> Card:
    found, identity = registry.resolve(name), registry.identify(name)
    release = read_release(fetch_release(home, registry, identity.version))
    recipe = release.recipe
    names = {role: getattr(recipe.config.models, role, "made by the run") for role in recipe.models}
    memorised = [
        f"{generator} has memorised {', '.join(sorted(splits))}, and proposes nothing for those training questions."
        for generator, kind in generator_classes(recipe.config.candidates).items()
        if (splits := kind.memorised)
    ]
    headline = (
        ".accuracy.mean",
        ".accuracy.low",
        ".accuracy.high",
        ".generators.mean",
        ".score.mean",
        ".calibration_error",
    )
    return Card(
        release=identity.version,
        digest=identity.digest,
        aliases=[alias for alias, version in registry.aliases().items() if version == identity.version],
        created=datetime.fromtimestamp(found.creation_timestamp // 1000, UTC),
        run=str(found.run_id),
        lineage=release.lineage,
        precision=recipe.precision,
        models=[
            Part(role, names[role], digest, LICENCES.get(names[role].partition("@")[0], UNKNOWN))
            for role, digest in recipe.models.items()
        ],
        knowledge=[
            Part(source, "index", digest, SOURCE_LICENCES.get(source, UNKNOWN))
            for source, digest in recipe.snapshot.items()
        ],
        contamination=[OWN_CAVEAT, f"For scores on OK-VQA: {CAVEAT}", *memorised],
        figures={
            key: value for key, value in sorted(registry.metrics(identity.version).items()) if key.endswith(headline)
        },
        verdicts=read_verdicts(home, identity),
        config=recipe.config,
    )


def differences(home: Home, registry: Registry, old: str, new: str) -> dict[str, tuple[object, object]]:
    """In their settings, data, pretrained models and knowledge."""
    releases = [read_release(fetch_release(home, registry, version)) for version in (old, new)]
    before, after = (dict([*flatten(one.recipe), *flatten(one.lineage, "lineage.")]) for one in releases)
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
