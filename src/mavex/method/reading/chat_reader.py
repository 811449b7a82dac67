"""Any instruction model as the reader that writes."""

from collections.abc import Sequence

from mavex.method.reading.mentions import find_mentions, whole_value
from mavex.method.reading.writing_reader import DECLINED, MAX_TOKENS
from mavex.models.chat.conversation import Chat

PROMPT = "Text:\n{passages}\n\n{instruction}\n\nQuestion: {question}"
OPEN = (
    "Answer the question by copying the fewest words of the text that answer it. Write no sentence. "
    f'If the text does not say, write "{DECLINED}".'
)
YES_OR_NO = 'Answer the question from the text, with the single word "yes" or "no".'


class ChatReader:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def read(self, question: str, passages: Sequence[str], *, yes_or_no: bool = False) -> None:
        asked = {"passages": "\n".join(passages), "instruction": YES_OR_NO if yes_or_no else OPEN, "question": question}
        self._passages, self._reply = list(passages), self._chat.ask(PROMPT.format(**asked), None, MAX_TOKENS)

    def write(self, expected: Sequence[str]) -> list[str]:
        if not (text := self._reply.text) or DECLINED in text.lower():
            return []
        for place, start, end in find_mentions(text, self._passages)[:1]:
            text = self._passages[place][slice(*whole_value(self._passages[place], start, end))]
        return [text]

    def score(self, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        """What it wrote is a spelling of the answer that was taken from it."""
        written = self.write(())
        return self._reply.score([[*texts, *[self._reply.text] * bool({*texts} & {*written})] for texts in answers])
