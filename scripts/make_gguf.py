"""Convert a SmolLM2 or SmolLM3 model from the Hub to GGUF, without torch.

    uv run scripts/make_gguf.py OUT.gguf [--model HuggingFaceTB/SmolLM2-135M-Instruct]

The default model is no judge. It lets the tests run llama.cpp for real.
"""

import argparse
import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (lets numpy read bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
TYPES = {name: gguf.GGMLQuantizationType[name] for name in ("Q4_0", "Q8_0", "F32")}


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, folder, config):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    kinds = [gguf.TokenType.NORMAL] * config["vocab_size"]
    for token in tokenizer["added_tokens"]:
        ids[token["content"]] = token["id"]
        kinds[token["id"]] = gguf.TokenType["CONTROL" if token["special"] else "USER_DEFINED"]
    merges = tokenizer["model"]["merges"]
    template = folder / "chat_template.jinja"
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(kinds)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"] or config["eos_token_id"])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings.get("chat_template") or template.read_text(encoding="utf-8"))


def add_weights(writer, folder, config, matrix_type):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "np") as file:
            for name in file.keys():  # noqa: SIM118
                weight = file.get_tensor(name).astype(np.float32)
                if count := heads.get(name.split(".")[-2]):
                    # llama.cpp rotates neighbouring rows; transformers rotates a head's halves.
                    halves = weight.reshape(count, 2, -1, weight.shape[1])
                    weight = halves.swapaxes(1, 2).reshape(weight.shape)
                kind = matrix_type if weight.ndim == 2 else TYPES["F32"]
                target = names.get_name(name, try_suffixes=[".weight"])
                writer.add_tensor(target, gguf.quantize(weight, kind), raw_dtype=kind)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--type", choices=TYPES, default="Q8_0")
    parser.add_argument("--tensors-per-shard", type=int, default=0)
    options = parser.parse_args()
    wanted = ["model*.safetensors", "config.json", "tokenizer*.json", "chat_template.jinja"]
    folder = Path(snapshot_download(options.model, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(
        options.out, config["model_type"], split_max_tensors=options.tensors_per_shard
    )
    add_shape(writer, config)
    add_tokenizer(writer, folder, config)
    add_weights(writer, folder, config, TYPES[options.type])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
