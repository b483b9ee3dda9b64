"""The parts of llama.cpp's C API that a judge needs. Only the subprocess imports this."""

import ctypes
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import llama_cpp as cpp
import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]
Tokens = list[int]

_BATCH_TOKENS = 512
_LOG_LEVEL_INFO, _LOG_LEVEL_ERROR = 2, 4
_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
_NO_DEVICES = (ctypes.c_void_p * 1)()  # a list that ends at once, as from `--device none`
_errors: list[str] = []
_placement: list[str] = []


def _failure(what: str) -> RuntimeError:
    cause = "; ".join(_errors[:2])
    _errors.clear()
    return RuntimeError(f"{what}: {cause}" if cause else what)


@cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    line = text.decode(errors="replace").strip()
    if level == _LOG_LEVEL_ERROR:
        _errors.append(line)
    elif level == _LOG_LEVEL_INFO and (
        found := re.search(r": using device (\S+ \(.*?\)) \(|: offloaded (\d+/\d+ layers)", line)
    ):
        _placement.append(found[1] or found[2])


def has_gpu_support() -> bool:
    return bool(cpp.llama_supports_gpu_offload())


class Model:
    def __init__(self, path: Path, gpu_layers: int) -> None:
        cpp.llama_log_set(_log, ctypes.c_void_p(0))
        cpp.llama_backend_init()
        settings = cpp.llama_model_default_params()
        settings.n_gpu_layers = gpu_layers
        if not gpu_layers:  # or else a GPU would still compute large batches, in its own memory
            settings.devices = ctypes.addressof(_NO_DEVICES)
        handle = cpp.llama_model_load_from_file(bytes(path), settings)
        vocabulary = cpp.llama_model_get_vocab(handle) if handle else None
        if not handle or not vocabulary:
            raise _failure("llama.cpp cannot load it")
        self.handle, self.vocabulary = handle, vocabulary
        self.n_vocabulary = cpp.llama_vocab_n_tokens(vocabulary)
        self.max_tokens = cpp.llama_model_n_ctx_train(handle)
        self.gpu = ", ".join(_placement) if gpu_layers and has_gpu_support() else ""

    def chat_template(self) -> str:
        return (cpp.llama_model_chat_template(self.handle, None) or b"").decode()

    def named_tokens(self) -> dict[str, str]:
        ids = {
            "bos_token": cpp.llama_vocab_bos(self.vocabulary),
            "eos_token": cpp.llama_vocab_eos(self.vocabulary),
        }
        return {name: self.piece(id).decode() if id >= 0 else "" for name, id in ids.items()}

    def opened(self, tokens: Tokens) -> Tokens:
        """With the model's start token, if it needs one and the template wrote none."""
        start = cpp.llama_vocab_bos(self.vocabulary)
        is_lacking = cpp.llama_vocab_get_add_bos(self.vocabulary) and tokens[0] != start
        return [start, *tokens] if is_lacking else tokens

    def tokenize(self, text: str, *, special: bool = False) -> Tokens:
        data = text.encode()
        buffer = (cpp.llama_token * (3 * len(data) + 8))()
        count = cpp.llama_tokenize(
            self.vocabulary, data, len(data), buffer, len(buffer), False, special
        )
        if count < 0:
            raise _failure("llama.cpp cannot tokenize a text")
        return list(buffer[:count])

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = cpp.llama_token_to_piece(self.vocabulary, token, buffer, len(buffer), 0, True)
        return buffer.raw[:size]


class Context:
    """Slots 1 and up each continue a prefix that is read once, into sequence 0."""

    def __init__(self, model: Model, prefix: Tokens, slots: int, room: int, threads: int) -> None:
        settings = cpp.llama_context_default_params()
        settings.n_ctx = len(prefix) + room
        settings.n_batch = settings.n_ubatch = _BATCH_TOKENS
        settings.n_seq_max = slots + 1
        settings.kv_unified = True
        settings.n_threads = settings.n_threads_batch = threads
        handle = cpp.llama_init_from_model(model.handle, settings)
        memory = cpp.llama_get_memory(handle) if handle else None
        if not handle or not memory:
            raise _failure("llama.cpp has no memory for the context")
        self._model, self._handle, self._memory = model, handle, memory
        self._batch = cpp.llama_batch_init(_BATCH_TOKENS, 0, 1)
        self._lengths = {0: 0}
        self.feed({0: prefix})

    def reset(self, slots: Sequence[int]) -> None:
        """Hybrid models cannot rewind, so a slot is emptied and the prefix copied into it."""
        for slot in self._lengths.keys() - {0}:
            cpp.llama_memory_seq_rm(self._memory, slot, -1, -1)
        for slot in slots:
            cpp.llama_memory_seq_cp(self._memory, 0, slot, -1, -1)
        self._lengths = dict.fromkeys([0, *slots], self._lengths[0])

    def feed(self, tokens: Mapping[int, Tokens]) -> dict[int, Logits]:
        """Append tokens to slots. Gives each slot's logits for the token after them."""
        entries = [
            (slot, token, at == len(more))
            for slot, more in tokens.items()
            for at, token in enumerate(more, 1)
        ]
        logits = {}
        batch = self._batch
        for start in range(0, len(entries), _BATCH_TOKENS):
            part = entries[start : start + _BATCH_TOKENS]
            batch.n_tokens = len(part)
            for at, (slot, token, is_last) in enumerate(part):
                batch.token[at], batch.pos[at] = token, self._lengths[slot]
                batch.n_seq_id[at], batch.seq_id[at][0], batch.logits[at] = 1, slot, is_last
                self._lengths[slot] += 1
            if status := cpp.llama_decode(self._handle, batch):
                raise _failure(f"llama_decode failed with status {status}")
            for at, (slot, _, is_last) in enumerate(part):
                if is_last:
                    values = cpp.llama_get_logits_ith(self._handle, at)
                    logits[slot] = np.ctypeslib.as_array(values, [self._model.n_vocabulary]).copy()
        return logits


class Grammar:
    """Greedy decoding under a GBNF grammar."""

    def __init__(self, model: Model, text: str) -> None:
        self._sampler = cpp.llama_sampler_init_grammar(model.vocabulary, text.encode(), b"root")
        if not self._sampler:
            raise _failure("llama.cpp cannot parse the grammar")

    def close(self) -> None:
        cpp.llama_sampler_free(self._sampler)

    def choose(self, logits: Logits) -> int | None:
        """The likeliest token that the grammar allows, if there is one."""
        # Checking a whole vocabulary is slow, and the favourite nearly always passes.
        for ids in (np.array([logits.argmax()]), np.arange(len(logits))):
            candidates = np.zeros(len(ids), _CANDIDATE)
            candidates["id"], candidates["logit"] = ids, logits[ids]
            pointer = candidates.ctypes.data_as(cpp.llama_token_data_p)
            array = cpp.llama_token_data_array(pointer, len(ids), -1, False)
            cpp.llama_sampler_apply(self._sampler, ctypes.byref(array))
            best = candidates[candidates["logit"].argmax()]
            if np.isfinite(best["logit"]):
                cpp.llama_sampler_accept(self._sampler, int(best["id"]))
                return int(best["id"])
        return None
