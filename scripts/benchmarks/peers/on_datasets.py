"""The jobs on `datasets`, with a process for each core."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import datasets
import numpy as np
from chats import is_wanted, renderer, run_job

MESSAGE = dict.fromkeys(["role", "content", "reasoning_content"], datasets.Value("string"))
# Without a schema, messages with different keys are kept as JSON text, which is slower.
CHAT = datasets.Features(messages=datasets.List(MESSAGE), id=datasets.Value("int64"))


def load(job, kind, pattern, features=None):
    files = sorted(map(str, Path(job.data).glob(pattern)))
    options = {"split": "train", "cache_dir": job.work, "features": features}
    workers = job.cores if len(files) > 1 else None
    return datasets.load_dataset(kind, data_files=files, num_proc=workers, **options)


def batches(job):
    """A stated fingerprint saves hashing the tokenizer."""
    options = {"batched": True, "batch_size": 256, "input_columns": "messages"}
    return options | {"num_proc": job.cores, "new_fingerprint": "mapped"}


def save(job, rows, name="train"):
    """`to_parquet` uses one core, so each gets a shard."""
    n_shards = min(job.cores, len(rows))

    def write(index):
        path = f"{job.out}/{name}-{index}.parquet"
        rows.shard(n_shards, index).to_parquet(path, use_content_defined_chunking=False)

    in_threads(write, range(n_shards))


def in_threads(function, items):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(function, items))


def filter_rows(job):
    rows = load(job, "json", "*.jsonl", CHAT)
    save(job, rows.filter(lambda chats: list(map(is_wanted, chats)), **batches(job)))


def count(job):
    from tokenizers import Tokenizer

    render, tokenizer = renderer(job.template), Tokenizer.from_file(job.tokenizer)

    def measure(chats):
        encodings = tokenizer.encode_batch_fast(render(chats), add_special_tokens=False)
        return {"n_tokens": list(map(len, encodings))}

    save(job, load(job, "json", "*.jsonl", CHAT).map(measure, **batches(job)))


def trl(job):
    rows = load(job, "parquet", "default/*.parquet")
    rows = rows.select_columns(["doc_id", "source", "messages", "tools"])
    rows.to_json(f"{job.out}/train.jsonl", num_proc=job.cores, force_ascii=False)


def parquet(job):
    """Both configs, as curate writes them."""
    in_threads(lambda c: save(job, load(job, "parquet", f"{c}/*.parquet"), c), ["default", "a"])


def tokens(job):
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_file=job.tokenizer, chat_template=job.template)

    def encode(chats):
        encoded = dict(tokenizer.apply_chat_template(chats, return_assistant_tokens_mask=True))
        ids = [np.array(each, np.int32) for each in encoded["input_ids"]]
        masks = zip(encoded.pop("assistant_masks"), ids, strict=True)
        return encoded | {"input_ids": ids, "labels": [np.where(m, i, -100) for m, i in masks]}

    rows = load(job, "parquet", "default/*.parquet")
    save(job, rows.map(encode, remove_columns=rows.column_names, **batches(job)))


if __name__ == "__main__":
    datasets.disable_progress_bars()
    datasets.utils.tqdm.get_lock()  # or two threads race to delete it
    run_job(
        {"filter": filter_rows, "count": count, "trl": trl, "parquet": parquet, "tokens": tokens}
    )
