from argparse import Namespace
from datetime import UTC, datetime

from mavex.cli.printing import show
from mavex.home import Home
from mavex.registry import CHAMPION, Registry
from mavex.steps.deploy import promote


def main(options: Namespace) -> None:
    home = Home.from_environment()
    registry = Registry(home)
    if options.action == "promote":
        version = str(registry.resolve(options.version).version)
        promote(home, registry, version)
        line = f"Release {version} is the champion. Servers take it when they start."
        show({"release": version, "alias": CHAMPION}, [line], options.json)
        return
    aliases, rows, lines = registry.aliases(), [], []
    for found in registry.versions():
        own = [alias for alias, version in aliases.items() if version == str(found.version)]
        created = datetime.fromtimestamp(found.creation_timestamp / 1000, UTC).isoformat(timespec="seconds")
        starter = found.tags["starter"] == "true"
        rows.append({"release": str(found.version), "created": created, "aliases": own, "starter": starter})
        lines.append(f"{found.version:>4}  {created}  {' '.join([*own, *['(starter set)'] * starter])}".rstrip())
    show(rows, lines or ["There are no releases yet; make one with `mavex run`."], options.json)
