"""What a user would write without mavex: the same models in stock transformers, in float32."""

from pathlib import Path

import torch
import transformers
from PIL import Image


class PlainGenerators:
    """BLIP with eight beams, and SmolVLM greedy on one 512 px tile. Neither scores the other's answers."""

    def __init__(self, blip: Path, smolvlm: Path, instruction: str, device: str, tokens: int = 10) -> None:
        self.blip = transformers.BlipForQuestionAnswering.from_pretrained(blip, dtype=torch.float32)
        self.smolvlm = transformers.AutoModelForImageTextToText.from_pretrained(smolvlm, dtype=torch.float32)
        self.blip.to(device)
        self.smolvlm.to(device)
        self._blip_inputs = transformers.AutoProcessor.from_pretrained(blip)
        self._smolvlm_inputs = transformers.AutoProcessor.from_pretrained(
            smolvlm, do_image_splitting=False, size={"longest_edge": 512}
        )
        self._instruction, self._device, self._tokens = instruction, device, tokens

    def propose(self, photo: str, question: str) -> list[str]:
        image = Image.open(photo).convert("RGB")
        inputs = self._blip_inputs(image, question, return_tensors="pt").to(self._device)
        beams = self.blip.generate(**inputs, num_beams=8, num_return_sequences=8, max_new_tokens=self._tokens)
        content = [{"type": "image"}, {"type": "text", "text": question + self._instruction}]
        prompt = self._smolvlm_inputs.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = self._smolvlm_inputs(text=prompt, images=[image], return_tensors="pt").to(self._device)
        greedy = self.smolvlm.generate(**inputs, do_sample=False, max_new_tokens=self._tokens)[0]
        return [
            *self._blip_inputs.batch_decode(beams, skip_special_tokens=True),
            self._smolvlm_inputs.decode(greedy[inputs.input_ids.shape[1] :], skip_special_tokens=True),
        ]
