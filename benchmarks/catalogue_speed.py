"""Times whole answers over gRPC beside the stock chain in float32 transformers, the two taking turns.

    python benchmarks/catalogue_speed.py FOLDER [--ctranslate2]

The champion must be a release of FOLDER, which also has `labelled/questions.jsonl`. No photo is asked about twice.
The stock chain is spared its search: it gets the first 16 passages of the right item.
`--ctranslate2` adds that chain with its two text models in CTranslate2's int8. It needs that package.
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

RANKED, READ, WORDS, MAX_TOKENS = 16, 3, 70, 24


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
        best = " ".join(passages[at] for at in self.rank(question, passages).argsort(descending=True)[:READ])
        return self.write(f"{best}\n\nAnswer from this text: {question}")

    def rank(self, question, passages):
        pairs = self.pairs([question] * len(passages), passages, padding=True, truncation=True, return_tensors="pt")
        return self.ranker(**pairs).logits[:, 0]

    def write(self, prompt):
        written = self.reader.generate(**self.tokens(prompt, return_tensors="pt"), max_new_tokens=MAX_TOKENS)
        return self.tokens.decode(written[0], skip_special_tokens=True)


class ConvertedChain(StockChain):
    """CTranslate2 cannot run SigLIP, which stays in torch."""

    def __init__(self, models):
        import ctranslate2

        def load(kind, role):
            if not (folder := models.home.cache / "peers" / f"ctranslate2-{models.digests[role]}").exists():
                ctranslate2.converters.TransformersConverter(str(models.folder(role))).convert(folder, None, "int8")
            return kind(str(folder), compute_type="int8", intra_threads=torch.get_num_threads())

        super().__init__(models)
        self.encoder, self.reader = load(ctranslate2.Encoder, "ranker"), load(ctranslate2.Translator, "writing_reader")

    def rank(self, question, passages):
        pairs = self.pairs([question] * len(passages), passages, truncation=True)
        pooled = self.encoder.forward_batch(pairs.input_ids, token_type_ids=pairs.token_type_ids).pooler_output
        return self.ranker.classifier(torch.tensor(np.array(pooled)))[:, 0]

    def write(self, prompt):
        tokens = self.tokens.convert_ids_to_tokens(self.tokens.encode(prompt))
        (written,) = self.reader.translate_batch([tokens], beam_size=1, max_decoding_length=MAX_TOKENS)
        return self.tokens.convert_tokens_to_string(written.hypotheses[0])


def passages_of(item):
    blocks = (block for path in item.documents if path.suffix != ".pdf" for block in read_document(path).blocks)
    words = " ".join(block.text for block in blocks).split()
    return [" ".join(words[start : start + WORDS]) for start in range(0, len(words), WORDS)][:RANKED]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=int, default=20)
    parser.add_argument("--ctranslate2", action="store_true")
    options, home = parser.parse_args(), Home.from_environment()
    live, items = require_current(home).live, {item.name: item for item in find_catalogue(options.folder).items}
    models = Models(home, read_release(pull_release(home, live)).recipe.models)
    chains = {"the stock chain": StockChain(models)}
    if options.ctranslate2:
        chains["that chain in CTranslate2"] = ConvertedChain(models)
    rows = map(json.loads, (options.folder / "labelled/questions.jsonl").read_text().splitlines())
    asked, times = list({one["image"]: one for one in rows if one["item"]}.values())[: options.questions + 1], []
    with running_server(home, live, Ports()) as server, Client(server.url, tls=False) as client:
        for one in asked:
            call = options.folder / "labelled" / one["image"], one["question"]
            passages, ours = passages_of(items[one["item"]]), seconds(client.ask, *call)
            times.append([ours, *(seconds(chain.answer, *call, passages) for chain in chains.values())])
        ours, *others = np.transpose(times[1:])
        for name, theirs in zip(chains, others, strict=True):
            compare(f"A whole answer, against {name}", ours, theirs)
        row("The server's memory, without mapped files", f"{gigabytes(server.triton.process.pid, files=False):.1f} GB")


if __name__ == "__main__":
    main()
