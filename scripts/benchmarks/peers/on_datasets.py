"""The jobs on `datasets`, with a process for each core."""

from pathlib import Path

import datasets
import numpy as np
from chats import is_wanted, renderer, run_job


def load(job, kind, pattern):
    files = sorted(map(str, Path(job.data).glob(pattern)))
    workers = min(job.cores, len(files))
    options = {
        "split": "train",
        "cache_dir": job.work,
        "num_proc": workers if workers > 1 else None,
    }
    return datasets.load_dataset(kind, data_files=files, **options)


def batches(job):
    """A stated fingerprint saves hashing the tokenizer."""
    options = {"batched": True, "batch_size": 256, "input_columns": "messages"}
    return options | {"num_proc": job.cores, "new_fingerprint": "mapped"}


def save(job, rows, name="train"):
    rows.to_parquet(f"{job.out}/{name}.parquet", use_content_defined_chunking=False)


def filter_rows(job):
    rows = load(job, "json", "*.jsonl")
    save(job, rows.filter(lambda chats: list(map(is_wanted, chats)), **batches(job)))


def count(job):
    from tokenizers import Tokenizer

    render, tokenizer = renderer(job.template), Tokenizer.from_file(job.tokenizer)

    def measure(chats):
        encodings = tokenizer.encode_batch_fast(render(chats), add_special_tokens=False)
        return {"n_tokens": list(map(len, encodings))}

    save(job, load(job, "json", "*.jsonl").map(measure, **batches(job)))


def trl(job):
    rows = load(job, "parquet", "default/*.parquet")
    rows = rows.select_columns(["doc_id", "source", "messages", "tools"])
    rows.to_json(f"{job.out}/train.jsonl", num_proc=job.cores, force_ascii=False)


def parquet(job):
    """Both configs, as curate writes them."""
    for config in ("default", "a"):
        save(job, load(job, "parquet", f"{config}/*.parquet"), config)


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
    run_job(
        {"filter": filter_rows, "count": count, "trl": trl, "parquet": parquet, "tokens": tokens}
    )
