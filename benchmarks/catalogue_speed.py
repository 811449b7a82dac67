"""Times whole answers over gRPC beside the stock chain in float32 transformers, the two taking turns.

    python benchmarks/catalogue_speed.py FOLDER

The champion must be a release of FOLDER, which also has `labelled/questions.jsonl`. No photo is asked about twice.
The stock chain is spared its search: it gets the first 16 passages of the right item.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from timing import compare, gigabytes, row, seconds

from mavex import Client
from mavex.data.catalogue import find_catalogue
from mavex.data.documents.read import read_document
from mavex.models.pretrained import Models
from mavex.release.copies import pull_release
from mavex.release.deployment import require_current
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server

RANKED, READ, WORDS = 16, 3, 70


class StockChain:
    def __init__(self, models):
        def load(kind, role):
            folder = models.folder(role)
            return kind.from_pretrained(folder, dtype=torch.float32), transformers.AutoProcessor.from_pretrained(folder)

        self.namer, self.pixels = load(transformers.AutoModel, "namer")
        self.ranker, self.pairs = load(transformers.AutoModelForSequenceClassification, "ranker")
        self.reader, self.tokens = load(transformers.AutoModelForSeq2SeqLM, "writing_reader")

    @torch.inference_mode()
    def answer(self, photo, question, passages):
        self.namer.get_image_features(**self.pixels(images=Image.open(photo).convert("RGB"), return_tensors="pt"))
        pairs = self.pairs([question] * len(passages), passages, padding=True, truncation=True, return_tensors="pt")
        best = " ".join(passages[at] for at in self.ranker(**pairs).logits[:, 0].argsort(descending=True)[:READ])
        prompt = self.tokens(f"{best}\n\nAnswer from this text: {question}", return_tensors="pt")
        return self.tokens.decode(self.reader.generate(**prompt, max_new_tokens=24)[0], skip_special_tokens=True)


def passages_of(item):
    blocks = (block for path in item.documents if path.suffix != ".pdf" for block in read_document(path).blocks)
    words = " ".join(block.text for block in blocks).split()
    return [" ".join(words[start : start + WORDS]) for start in range(0, len(words), WORDS)][:RANKED]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=int, default=20)
    options, home = parser.parse_args(), Home.from_environment()
    live, items = require_current(home).live, {item.name: item for item in find_catalogue(options.folder).items}
    stock = StockChain(Models(home, read_release(pull_release(home, live)).recipe.models))
    rows = map(json.loads, (options.folder / "labelled/questions.jsonl").read_text().splitlines())
    asked, times = list({one["image"]: one for one in rows if one["item"]}.values())[: options.questions + 1], []
    with running_server(home, live, Ports()) as server, Client(server.url, tls=False) as client:
        for one in asked:
            call, passages = (
                (options.folder / "labelled" / one["image"], one["question"]),
                passages_of(items[one["item"]]),
            )
            times.append((seconds(client.ask, *call), seconds(stock.answer, *call, passages)))
        compare("A whole answer", *np.transpose(times[1:]))
        row("The server's memory, without mapped files", f"{gigabytes(server.triton.process.pid, files=False):.1f} GB")


if __name__ == "__main__":
    main()
