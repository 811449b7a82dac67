"""Real OpenAI-compatible servers with small models, on loopback."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import gguf
import urllib3
from safetensors.torch import load_file
from waiting import until

from loopback.ports import free_ports, is_listening
from mavex.core.child_process import child_process

READER, SEER = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"


@contextmanager
def _running(command, log, **variables):
    (port,) = free_ports(1)
    with child_process([*map(str, command), "--host", "127.0.0.1", "--port", str(port)], variables, log) as process:
        until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, log.read_text()[-2000:]
        until(lambda: urllib3.request("GET", f"http://127.0.0.1:{port}/health").status == 200)
        yield f"http://127.0.0.1:{port}/v1"


def transformers_server(folder):
    return _running(
        [Path(sys.executable).with_name("transformers"), "serve", "--dtype=float32"], folder / "log", HF_HUB_OFFLINE="1"
    )


def llama_server(programs, model, folder, key):
    _write_gguf(model, path := folder / "model.gguf")
    options = ["--model", path, "--ctx-size", 512, "--parallel", 1, "--threads", 1]
    return _running([programs / "llama-server", *options], folder / "log", LLAMA_API_KEY=key)


def _write_gguf(model, path):
    """Of a Llama with a byte-level tokenizer."""
    config, tokenizer, chat = (
        json.loads((model / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer, heads = gguf.GGUFWriter(path, "llama"), {"q": "num_attention_heads", "k": "num_key_value_heads"}
    for field, name in {
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "block_count": "num_hidden_layers",
        "feed_forward_length": "intermediate_size",
        "head_count": heads["q"],
        "head_count_kv": heads["k"],
        "layer_norm_rms_eps": "rms_norm_eps",
        "rope_freq_base": "rope_theta",
        "eos_token_id": "eos_token_id",
    }.items():
        getattr(writer, f"add_{field}")(config[name])
    vocabulary, control = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens := sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([gguf.TokenType.CONTROL if one in control else gguf.TokenType.NORMAL for one in tokens])
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(model / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, and not halves
            halves = weights.reshape(config[heads[name.split(".")[-2][0]]], 2, -1, weights.shape[1])
            weights = halves.transpose(1, 2).reshape(weights.shape)
        writer.add_tensor(
            names.get_name(name, [".weight"]), (weights.half() if weights.ndim > 1 else weights.float()).numpy()
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
