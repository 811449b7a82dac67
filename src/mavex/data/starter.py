"""The starter catalogue, written out as a data folder. Its items and their facts are made up: it is no benchmark."""

import shutil
from pathlib import Path

from mavex.core.code_digest import digest_code
from mavex.core.sample_photos import starter_photo
from mavex.storage.atomic import build_once, write_file
from mavex.storage.home import Home

MOTORCYCLE = "Roadster R4 motorcycle"
PHOTOS = {MOTORCYCLE: "motorcycle_left.png", "Espresso cup E2": "coffee.png", "Model rocket M9": "rocket.jpg"}
# Each page's heading and lines.
MANUAL = {
    "Before you ride": ["Always wear a helmet and gloves.", "The side stand must be up before the engine will start."],
    "Fuel and oil": [
        "The fuel tank holds 14.5 litres.",
        "Use unleaded petrol only.",
        "Change the engine oil every 6,000 km.",
    ],
    "Tyres": ["Inflate the front tyre to 2.2 bar.", "Inflate the rear tyre to 2.6 bar."],
}
DOCUMENTS = {
    "catalogue/Espresso cup E2/care.md": (
        "# Care\n\nThe cup is safe in a dishwasher. Do not put it in a microwave oven.\n\n"
        "| Property | Value |\n|---|---|\n| Capacity | 90 ml |\n| Material | porcelain |\n| Weight | 120 g |\n"
    ),
    "catalogue/Model rocket M9/flying.md": "# Flying\n\nIt climbs to 310 metres, and lands on a parachute.\n",
    "documents/warranty.md": "# Warranty\n\nEvery product has a warranty that lasts 3 years.\n",
}
# The first photo is of the motorcycle from another place, and the cat is in no catalogue.
QUESTIONS = (
    ("motorcycle_right.png", "How much fuel does the tank hold?"),
    ("motorcycle_right.png", "What is its top speed?"),
    ("chelsea.png", "How much does it weigh?"),
)


def starter_catalogue(home: Home) -> Path:
    return build_once(home.cache / f"starter-{digest_code(__name__)}", write_starter)


def write_starter(folder: Path) -> None:
    for name, text in DOCUMENTS.items():
        write_file(folder / name, text.encode())
    for item, photo in PHOTOS.items():
        (place := folder / "catalogue" / item).mkdir(exist_ok=True)
        shutil.copyfile(starter_photo(photo), place / photo)
    write_manual(folder / "catalogue" / MOTORCYCLE / "manual.pdf", MANUAL)


def write_manual(path: Path, pages: dict[str, list[str]]) -> None:
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with rc_context({"pdf.use14corefonts": True}), PdfPages(path, metadata={"CreationDate": None}) as manual:
        for heading, lines in pages.items():
            page = Figure((5.8, 8.3))
            page.text(0.1, 0.85, heading, size=18, weight="bold")
            for place, line in enumerate(lines):
                page.text(0.1, 0.8 - 0.04 * place, line, size=11, weight="medium")
            manual.savefig(page)
