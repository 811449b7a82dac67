"""Any instruction model or image-text model that transformers knows, run in torch."""

import copy
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from mavex.api.errors import MavexError
from mavex.models.chat.conversation import as_answer

# Answers that are scored at once. Each takes a copy of the prompt's keys and values.
BATCH = 8


class LocalChat:
    """Code that comes with a model is never run."""

    def __init__(self, folder: Path, device: str, precision: str, *, sees: bool) -> None:
        kind = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        options = {"local_files_only": True, "trust_remote_code": False}
        dtype = torch.bfloat16 if "bfloat16" in precision else torch.float32
        try:
            self.processor = transformers.AutoProcessor.from_pretrained(folder, **options)
            self.model = kind.from_pretrained(folder, dtype=dtype, use_safetensors=True, **options).to(device).eval()
        except (ValueError, OSError, ImportError) as error:
            what = "an image-text" if sees else "an instruction"
            raise MavexError(
                f"transformers cannot load this as {what} model: {str(error).strip().splitlines()[0]}"
            ) from None
        if not self.processor.chat_template:
            raise MavexError("the model has no chat template; name one that was tuned to follow instructions")
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        stops = [*np.ravel(self.model.generation_config.eos_token_id), self.tokenizer.eos_token_id]
        self.stops, self.turn = [int(stop) for stop in dict.fromkeys(stops) if stop is not None], threading.Lock()
        self._control = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]

    def ask(self, prompt: str, image: Image.Image | None, max_tokens: int) -> _Reply:
        for token in self._control:  # users' text stays text
            prompt = prompt.replace(token, " ".join(token))
        content = [{"type": "image", "image": image}, {"type": "text", "text": prompt}] if image else prompt
        inputs = self.processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self.model.device)
        with self.turn, torch.inference_mode():
            written = self.model.generate(
                **inputs, max_new_tokens=max_tokens, do_sample=False, output_logits=True, return_dict_in_generate=True
            )
        return _Reply(self, inputs["input_ids"].shape[1], written)

    def spell(self, text: str) -> list[int]:
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        return tokens


@cache
def open_local(folder: Path, device: str, precision: str, *, sees: bool) -> LocalChat:
    """Workers share the weights."""
    return LocalChat(folder, device, precision, sees=sees)


class _Reply:
    def __init__(self, chat: LocalChat, prompt_length: int, written: Any) -> None:
        whole = chat.tokenizer.decode(written.sequences[0, prompt_length:], skip_special_tokens=True)
        self.text, self._lead = as_answer(whole), whole[: len(whole) - len(whole.lstrip(" "))]
        self._chat, self._first, self._past = chat, written.logits[0], written.past_key_values
        if extra := self._past.get_seq_length() - prompt_length:
            self._past.crop(-extra)

    def score(self, answers: Sequence[Sequence[str]]) -> list[float]:
        """A model may begin with a capital, and end with a full stop."""
        ways = [
            dict.fromkeys(way for text in texts for way in (text, text[:1].upper() + text[1:])) for texts in answers
        ]
        rows = [self._chat.spell(self._lead + way) for spellings in ways for way in spellings]
        scores = (score for at in range(0, len(rows), BATCH) for score in self._log_likelihoods(rows[at : at + BATCH]))
        return [float(np.logaddexp.reduce([next(scores) for _ in spellings])) for spellings in ways]

    def _log_likelihoods(self, rows: Sequence[list[int]]) -> list[float]:
        chat, length = self._chat, max(map(len, rows))
        endings = [*chat.stops, chat.spell("a.")[-1]]
        tokens = torch.tensor([row + row[-1:] * (length - len(row)) for row in rows], device=chat.model.device)
        with chat.turn, torch.inference_mode():
            (past := copy.deepcopy(self._past)).batch_repeat_interleave(len(rows))
            logits = chat.model(input_ids=tokens, past_key_values=past).logits.float()
            steps = torch.cat([self._first.expand(len(rows), 1, -1), logits], 1).log_softmax(-1)
        return [
            float(one[range(len(row)), row].sum() + one[len(row), endings].logsumexp(0))
            for one, row in zip(steps, rows, strict=True)
        ]
