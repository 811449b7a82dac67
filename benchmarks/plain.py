"""What a user would write without mavex: the same models in stock transformers, in float32, and `bert-score`."""

from pathlib import Path

import torch
import transformers
from bert_score import BERTScorer
from PIL import Image

from mavex.candidates.smolvlm import INSTRUCTION
from mavex.inference.pretrained import Models


class PlainGenerators:
    """BLIP with eight beams, and SmolVLM greedy on one 512 px tile. Neither scores the other's answers."""

    def __init__(self, models: Models) -> None:
        blip, smolvlm = models.folder("blip"), models.folder("smolvlm")
        self._blip = transformers.BlipForQuestionAnswering.from_pretrained(blip, dtype=torch.float32)
        self._blip_inputs = transformers.AutoProcessor.from_pretrained(blip)
        self._smolvlm = transformers.AutoModelForImageTextToText.from_pretrained(smolvlm, dtype=torch.float32)
        self._smolvlm_inputs = transformers.AutoProcessor.from_pretrained(
            smolvlm, do_image_splitting=False, size={"longest_edge": 512}
        )

    def propose(self, photo: str, question: str) -> list[str]:
        image = Image.open(photo).convert("RGB")
        inputs = self._blip_inputs(image, question, return_tensors="pt")
        beams = self._blip.generate(**inputs, num_beams=8, num_return_sequences=8, max_new_tokens=10)
        content = [{"type": "image"}, {"type": "text", "text": question + INSTRUCTION}]
        prompt = self._smolvlm_inputs.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = self._smolvlm_inputs(text=prompt, images=[image], return_tensors="pt")
        greedy = self._smolvlm.generate(**inputs, do_sample=False, max_new_tokens=10)[0, inputs.input_ids.shape[1] :]
        return [
            *self._blip_inputs.batch_decode(beams, skip_special_tokens=True),
            self._smolvlm_inputs.decode(greedy, skip_special_tokens=True),
        ]


def plain_scorer(folder: Path) -> BERTScorer:
    return BERTScorer(model_type=str(folder), num_layers=6)
