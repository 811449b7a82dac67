"""Times the ranking of evidence beside `bert-score`, on the same pairs."""

from subject import Subject
from timing import compare, seconds

from mavex.method.knowledge.source import index_folder
from mavex.method.knowledge.text_index import TextIndex
from mavex.method.retrieval.bertscore import SentenceEncoder, bertscore


def time_ranking(subject: Subject) -> None:
    from bert_score import BERTScorer

    index = TextIndex(index_folder(subject.home, subject.recipe.snapshot, "wikipedia"))
    encoder = SentenceEncoder(subject.engine, subject.models)
    scorer = BERTScorer(model_type=str(subject.models.folder("minilm")), num_layers=6)
    stored, fresh, stock = [], [], []

    def rank(sentences: list[str], statements: list[str]) -> None:
        bertscore(encoder.embed(sentences), encoder.embed(statements))

    for topic in ("sport", "animal", "food", "city", "vehicle"):
        sentences = [text for text, _ in index.search(topic, 300)]
        statements = [f"The {topic} in this photo is {word}." for word in ("old", "small", "common", "fast", "french")]
        pairs = [one for one in sentences for _ in statements], statements * len(sentences)
        stock.append(seconds(scorer.score, *pairs))
        fresh.append(seconds(rank, sentences, statements))
        stored.append(
            seconds(lambda known, new: bertscore(known, encoder.embed(new)), encoder.embed(sentences), statements)
        )
    compare("Ranking 300 stored sentences by 5 statements, against `bert-score`", stored, stock)
    compare("The same with no sentence stored", fresh, stock)
