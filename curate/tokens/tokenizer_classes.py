"""Where transformers 5.27 departs from tokenizer.json.

For some tokenizer classes it keeps the file's vocabulary and merges but supplies the rest itself,
and that changes counts: SmolLM2, for one, loses its digit splitting.
"""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class TokenizerClass:
    normalizer: Json | None
    pre_tokenizer: Json
    default_tokens: dict[str, str]
    bpe_options: Json = field(default_factory=dict)


# Models that always get this class, whichever their config names.
_CLASS_OF_MODEL = {
    "qwen2": "Qwen2",
    "hyperclovax_vision_v2": "GPT2",
    **dict.fromkeys(["qwen3_5", "qwen3_5_moe", "qwen3_5_moe_text", "qwen4_exp"], "Qwen3_5"),
}
# Models and repositories whose tokenizer.json is used as it stands.
_PLAIN_MODELS = """
    arctic aria chatlm ernie4_5 ernie4_5_moe flex_olmo fuyu glm glm4 glm4_moe glm4_moe_lite glm4v
    glm4v_moe gpt_bigcode granite granitemoe granitemoehybrid granitemoeshared h2ovl_chat
    hyperclovax hyperclovax_vlm internlm2 internlm3 iquestcoder jamba kimi_k25 kimi_linear llava
    llava_next mimo_v2_flash minicpm3 minicpmv minicpmv4_6 minicpmv4_7 minimax_m2 ministral
    ministral3 mistral mistral3 mistral_large4 mixtral molmo molmo2 nemotron olmo2 olmo3
    olmo_hybrid opencua persimmon phi3 phi3_v phimoe pixtral smolvlm stablelm step3_vl vipllava
    voxtral
"""
_PLAIN_REPOSITORIES = (
    "allenai/dolma2-tokenizer",
    "deepseek-ai/deepseek-coder-",
    "deepseek-ai/deepseek-r1-distill-llama-",
    "stepfun-ai/step-3.7-",
)


def tokenizer_class(
    name: str, settings: Json, model_config: Json, is_byte_level: bool
) -> TokenizerClass | None:
    """The parts that transformers supplies for this tokenizer, or None if it supplies none."""
    model = model_config.get("model_type")
    stated = settings.get("tokenizer_class") or model_config.get("tokenizer_class") or ""
    kind = _CLASS_OF_MODEL.get(model or "") or stated.removesuffix("Fast").removesuffix("Tokenizer")
    if (
        model in _PLAIN_MODELS.split()
        or name.lower().startswith(_PLAIN_REPOSITORIES)
        or (kind == "Llama" and is_byte_level)
    ):
        return None
    return _classes(settings).get(kind)


def _classes(settings: Json) -> dict[str, TokenizerClass]:
    prefix_space = settings.get("add_prefix_space")
    bytes_ = {"type": "ByteLevel", "add_prefix_space": bool(prefix_space), "trim_offsets": True}
    words = bytes_ | {"use_regex": True}
    nfc = {"type": "NFC"}
    end = dict.fromkeys(["unk_token", "eos_token"], "<|endoftext|>")
    pieces = {"byte_fallback": True, "fuse_unk": True}

    def qwen(letter: str, letter_classes: str) -> TokenizerClass:
        pattern = (
            rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?{letter}+|\p{{N}}"
            rf"| ?[^\s{letter_classes}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
        )
        steps = _sequence(_split({"Regex": pattern}, "Isolated"), bytes_ | {"use_regex": False})
        return TokenizerClass(nfc, steps, end | {"pad_token": "<|endoftext|>"})

    scheme = "never" if prefix_space is False else "always" if settings.get("legacy") else "first"
    return {
        "GPT2": TokenizerClass(None, words, end | {"bos_token": "<|endoftext|>"}),
        "GPTNeoX": TokenizerClass(
            nfc, words, end | {"bos_token": "<|endoftext|>", "pad_token": "<|padding|>"}
        ),
        "Cohere": TokenizerClass(
            nfc,
            _sequence({"type": "Digits", "individual_digits": True}, words),
            {"bos_token": "<BOS_TOKEN>", "eos_token": "<|END_OF_TURN_TOKEN|>"},
        ),
        "Qwen2": qwen(r"\p{L}", r"\p{L}"),
        "Qwen3_5": qwen(r"[\p{L}\p{M}]", r"\p{L}\p{M}"),
        "Llama": TokenizerClass(
            None,
            {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False},
            {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"},
            pieces,
        ),
        "Gemma": TokenizerClass(
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
            _split({"String": " "}, "MergedWithPrevious"),
            {f"{role}_token": f"<{role}>" for role in ("unk", "bos", "eos", "pad", "mask")},
            pieces | {"unk_token": "<unk>"},
        ),
    }


def _split(pattern: Json, behavior: str) -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def _sequence(*steps: Json) -> Json:
    return {"type": "Sequence", "pretokenizers": list(steps)}
