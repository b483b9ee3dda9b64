"""Real tokenizers, small enough to train while the tests start."""

import json
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

SMOL = "HuggingFaceTB/SmolLM3-3B"
_CORPUS = [*sorted((Path(__file__).parents[2] / "curate/presets/demo").glob("*.jsonl"))]


def write_small_tokenizer(folder, size=600, *, is_byte_level=True, **settings):
    special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    if is_byte_level:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    else:
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.decoder = decoders.Metaspace()
        special, alphabet = ["<unk>", "<s>", "</s>", *special], []
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=special, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train(list(map(str, _CORPUS)), trainer)
    definition = json.loads(tokenizer.to_str())
    if not is_byte_level:
        vocabulary = definition["model"]["vocab"]
        vocabulary |= {f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(definition))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder
