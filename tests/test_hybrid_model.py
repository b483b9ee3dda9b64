"""Nemotron-3 mixes Mamba layers with attention, and such a cache cannot be rewound."""

import ctypes

import gguf
import numpy as np
import pytest

WIDTH, INNER, STATE, HEADS, VOCABULARY = 64, 128, 16, 4, 100
SHAPES = {
    "token_embd.weight": (VOCABULARY, WIDTH),
    "output_norm.weight": (WIDTH,),
    "blk.0.attn_norm.weight": (WIDTH,),
    "blk.0.ssm_in.weight": (2 * INNER + 2 * STATE + HEADS, WIDTH),
    "blk.0.ssm_conv1d.weight": (INNER + 2 * STATE, 4),
    "blk.0.ssm_conv1d.bias": (INNER + 2 * STATE,),
    "blk.0.ssm_dt.bias": (HEADS,),
    "blk.0.ssm_a": (HEADS, 1),
    "blk.0.ssm_d": (HEADS, 1),
    "blk.0.ssm_norm.weight": (1, INNER),
    "blk.0.ssm_out.weight": (WIDTH, INNER),
    "blk.1.attn_norm.weight": (WIDTH,),
    **{f"blk.1.attn_{part}.weight": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")},
}


def write_random_hybrid(path):
    writer = gguf.GGUFWriter(path, "nemotron_h")
    settings = {"context_length": 4096, "embedding_length": WIDTH, "block_count": 2}
    settings |= {"feed_forward_length": [0, 0], "head_count": 1, "head_count_kv": [0, 1]}
    settings |= {"ssm_conv_kernel": 4, "ssm_inner_size": INNER, "ssm_state_size": STATE}
    settings |= {"ssm_time_step_rank": HEADS, "ssm_group_count": 1, "layer_norm_eps": 1e-5}
    for name, value in (settings | {"tokenizer_model": "none", "vocab_size": VOCABULARY}).items():
        getattr(writer, f"add_{name}")(value)
    random = np.random.default_rng(0)
    for name, shape in SHAPES.items():
        values = random.normal(0, 0.3, shape).astype(np.float32)
        writer.add_tensor(name, -abs(values) / 100 if name.endswith("ssm_a") else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def logit_gaps(path):
    """How far slots over a shared prefix are from fresh runs, with the prefix and without."""
    from curate.judges.local.llama import Context, Model

    model, random = Model(path, 0), np.random.default_rng(1)

    def tokens(count):
        return random.integers(VOCABULARY, size=count).tolist()

    prefix = tokens(30)
    shared = Context(model, prefix, slots=3, room=1000, threads=1)
    gaps = []
    for lengths in ([5, 600, 9], [7, 3], [4, 4, 4]):
        texts = {slot: tokens(length) for slot, length in enumerate(lengths, 1)}
        shared.reset(list(texts))
        shared.feed({slot: text[:-1] for slot, text in texts.items()})
        for slot, logits in shared.feed({slot: text[-1:] for slot, text in texts.items()}).items():
            fresh = [
                Context(model, start, 1, 1000, 1).feed({0: texts[slot]})[0]
                for start in (prefix, [0])
            ]
            gaps.append([abs(logits - each).max() for each in fresh])
    return np.array(gaps).T


def test_slots_over_a_shared_prefix_match_fresh_runs(tmp_path):
    pytest.importorskip("llama_cpp", reason="needs `uv run --extra judge pytest`")
    write_random_hybrid(tmp_path / "hybrid.gguf")
    with_prefix, without = logit_gaps(tmp_path / "hybrid.gguf")
    assert with_prefix.max() < 0.02 and np.median(without) > 0.5


@pytest.mark.parametrize("gpu_layers", [0, -1])
def test_with_no_layer_on_the_gpu_llama_cpp_is_offered_no_device(tmp_path, monkeypatch, gpu_layers):
    cpp = pytest.importorskip("llama_cpp", reason="needs `uv run --extra judge pytest`")
    from curate.judges.local.llama import Model

    load, lists = cpp.llama_model_load_from_file, []

    def noting(path, settings):
        lists.append(settings.devices)
        return load(path, settings)

    monkeypatch.setattr(cpp, "llama_model_load_from_file", noting)
    write_random_hybrid(tmp_path / "hybrid.gguf")
    Model(tmp_path / "hybrid.gguf", gpu_layers)
    if gpu_layers:
        assert lists == [None]  # which stands for all devices
    else:
        assert lists[0] and ctypes.c_void_p.from_address(lists[0]).value is None
