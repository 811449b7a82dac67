"""Stage 2 from end to end: a photo and its proposal in, their knowledge out."""

from collections.abc import Sequence

import numpy as np
import spacy

from mavex.api.answers import Evidence
from mavex.core.photos import Photo
from mavex.core.records import (
    DOCUMENTS,
    IMAGES,
    TEXT_SOURCES,
    Array,
    CandidateKnowledge,
    Finding,
    Knowledge,
    LinkedObject,
    PhraseKnowledge,
    Proposal,
    region_fragment,
)
from mavex.method.knowledge.image_pool import ImagePool
from mavex.method.knowledge.source import index_folder
from mavex.method.knowledge.text_index import TextIndex
from mavex.method.retrieval.bertscore import Embedding, SentenceEncoder, bertscore
from mavex.method.retrieval.linking import Link, Linker
from mavex.method.retrieval.matching import WordVectors, match
from mavex.method.retrieval.phrases import answer_phrase, question_phrases
from mavex.method.retrieval.pool import select_pool
from mavex.method.retrieval.queries import Query, answer_queries, question_queries, topic_of
from mavex.method.retrieval.search import HitCache, Sentence, TextSearch
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.method.retrieval.statements import to_statement
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

NO_IMAGES = Finding(np.zeros((0, 1), np.float16), ())
# Whose weights in the validator read each text source. Documents are prose, as articles are.
READ_AS = {source: source for source in TEXT_SOURCES} | {DOCUMENTS: "wikipedia"}


class Retriever:
    def __init__(
        self, engine: Engine, models: Models, snapshot: dict[str, str], store: HitCache, settings: RetrievalSettings
    ) -> None:
        folders = {source: index_folder(models.home, snapshot, source) for source in snapshot}
        self._settings = settings
        self._parse = spacy.load(models.folder("spacy"), exclude=["ner", "senter"])
        self._words = WordVectors(self._parse.vocab)
        self._linker = Linker(engine, models, settings)
        self._encoder = SentenceEncoder(engine, models)
        indexes = {source: TextIndex(folders[source]) for source in READ_AS if source in folders}
        self._search = TextSearch(indexes, self._encoder, store, settings)
        self._images = ImagePool(folders[IMAGES], engine, models) if IMAGES in folders else None

    def retrieve(self, photo: Photo, proposal: Proposal, subject: str = "") -> Knowledge:
        """`subject` is what the photo is known to show. It is what a phrase such as "this bird" stands for."""
        settings, answers = self._settings, [candidate.text for candidate in proposal.candidates]
        with self._parse.memory_zone():  # or the vocabulary would grow with every word that callers send
            question, *parsed_answers = self._parse.pipe([proposal.question, *answers])
            asked = question_phrases(question, settings.phrases)
            answered = [answer_phrase(answer) for answer in parsed_answers]
            statements = [to_statement(question, answer) for answer in answers]

        links = self._linker.link(photo, asked + answered)
        asked_links, answer_links = links[: len(asked)], links[len(asked) :]
        queries = [
            question_queries(phrase, link.objects, settings.queries_per_phrase, subject.lower() * phrase.points)
            for phrase, link in zip(asked, asked_links, strict=True)
        ]
        pointed = subject.lower() * any(phrase.points for phrase in asked)
        topic = pointed or topic_of(asked, [link.objects for link in asked_links])
        queries += [
            answer_queries(phrase, link.objects, topic, settings.queries_per_phrase)
            for phrase, link in zip(answered, answer_links, strict=True)
        ]

        whole, *embedded = self._encoder.embed([proposal.question, *statements])
        texts = self._text_findings(queries, len(asked), embedded)
        images = (
            self._images.search(statements, settings.images_per_answer) if self._images else [NO_IMAGES] * len(answers)
        )
        findings = [
            text | {IMAGES: seen} for text, seen in zip(texts, [*map(_regions, asked_links), *images], strict=True)
        ]
        said = [tuple(query.text for query in of_phrase) for of_phrase in queries]
        return Knowledge(
            tuple(
                PhraseKnowledge(phrase.span, said[i], links[i].objects, findings[i]) for i, phrase in enumerate(asked)
            ),
            tuple(
                CandidateKnowledge(statement, embedding.sentence, self._words.mean(answer), said[i], findings[i])
                for i, (answer, statement, embedding) in enumerate(
                    zip(answers, statements, embedded, strict=True), len(asked)
                )
            ),
            whole.sentence,
        )

    def _text_findings(
        self, queries: Sequence[Sequence[Query]], asked: int, statements: Sequence[Embedding]
    ) -> list[dict[str, Finding]]:
        """S2 and S3 for text. The first `asked` phrases are the question's, and the rest follow `statements`."""
        settings = self._settings
        found = self._search.search([query for of_phrase in queries for query in of_phrase])
        scores = bertscore([sentence.embedding for sentence in found], statements)
        kept = select_pool([sentence.reference for sentence in found], scores, settings.sentences_per_article)
        pool, scores = [found[row] for row in kept], scores[kept]

        distinct = list(dict.fromkeys(query.text for of_phrase in queries for query in of_phrase))
        recall = self._words.mean_recall(distinct, [sentence.text for sentence in pool])
        matched = dict(zip(distinct, match(recall, settings.recall_threshold), strict=True))
        from_source = {
            source: np.array([READ_AS[one.source] == source for one in pool], bool) for source in TEXT_SOURCES
        }

        findings = []
        for place, of_phrase in enumerate(queries):
            masks, relevance = [matched[query.text] for query in of_phrase], scores.max(axis=1)
            if place >= asked:
                # An answer's sentences must match the answer itself and are ranked by its own statement. Under the
                # paper's ranking by any statement, rival answers of one kind all get the favourite's sentences.
                masks, relevance = [mask & masks[0] for mask in masks], scores[:, place - asked]
            findings.append(
                {
                    source: self._finding(
                        pool, [mask & sourced for mask in masks], relevance, len(statements[0].sentence)
                    )
                    for source, sourced in from_source.items()
                }
            )
        return findings

    def _finding(self, pool: Sequence[Sentence], masks: Sequence[Array], relevance: Array, width: int) -> Finding:
        """A slot for each query that matched: the mean vector of its most relevant sentences."""
        order = np.argsort(-relevance, kind="stable")
        slots = [order[mask[order]][: self._settings.sentences_per_query] for mask in masks if mask.any()]
        features = [np.mean([pool[row].embedding.sentence for row in rows], axis=0) for rows in slots]
        read = {row for rows in slots for row in rows}
        return Finding(
            np.array(features, np.float16).reshape(-1, width),
            tuple(
                Evidence(pool[row].source, pool[row].text, pool[row].reference, float(relevance[row]))
                for row in order
                if row in read
            ),
        )


def _regions(link: Link) -> Finding:
    return Finding(link.features, tuple(map(_region_evidence, link.objects)))


def _region_evidence(linked: LinkedObject) -> Evidence:
    text = " ".join(filter(None, (linked.attribute, linked.name, "in the photo")))
    return Evidence(IMAGES, text, f"#{region_fragment(linked.box)}", linked.score)
