"""Real architectures and tokenizers with one narrow layer of random weights, for tests in which sight plays no part."""

import shutil
from functools import partial
from pathlib import Path

from small_models import CONFIG

from mavex.core.digests import digest_file
from mavex.models.pretrained import fetch
from mavex.storage.atomic import build_once
from mavex.storage.home import Home

WIDTH = 32
SIZES = dict.fromkeys(("hidden_size", "intermediate_size", "encoder_hidden_size", "projection_size"), WIDTH)
SIZES |= {"projection_dim": WIDTH, "image_text_hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
CLASSES = {
    "blip": "BlipForQuestionAnswering",
    "owlvit": "OwlViTForObjectDetection",
    "siglip": "SiglipModel",
    "namer": "SiglipModel",
    "matcher": "Dinov2Model",
}


def tiny(*roles):
    """The config's `models` for these roles, or for all that look at photos."""
    home = Home(Home.from_environment().root)
    folder = home.cache / f"tiny-{digest_file(Path(__file__))}"
    return {role: str(build_once(folder / role, partial(_write, home, role))) for role in roles or CLASSES}


def _write(home, role, folder):
    import torch
    import transformers

    source = home.models / fetch(home, role, getattr(CONFIG.models, role))
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True)
    torch.manual_seed(0)
    kind = getattr(transformers, CLASSES[role])
    model = kind(kind.config_class.from_dict(_narrowed(kind.config_class.from_pretrained(source).to_dict())))
    if role == "namer":  # every name fits every photo as a right one does, so that the corners decide
        seeing = model.vision_model.head
        for layer, bias in ((seeing.attention.out_proj, [0]), (seeing.mlp.fc2, [1, 8]), (model.text_model.head, [1])):
            layer.weight.data.zero_()
            layer.bias.data = torch.tensor(bias + [0.0] * (WIDTH - len(bias)))
    model.save_pretrained(folder)


def _narrowed(config):
    kept = {name: value for name, value in config.items() if not name.startswith(("out_", "stage_"))}
    return {
        name: _narrowed(value) if name.endswith("_config") else SIZES.get(name, value) for name, value in kept.items()
    }
