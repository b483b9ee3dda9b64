"""The jobs on datatrove: a process for each core, from JSONL to Parquet."""

from chats import is_wanted, prose_of, renderer, run_job
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import ParquetWriter


def execute(job, name, steps, tasks=None):
    # Forked workers need not import everything again.
    options = {"workers": job.cores, "logging_dir": f"{job.work}/{name}", "start_method": "fork"}
    LocalPipelineExecutor(steps, tasks=tasks or job.cores, **options).run()


def reader(job, text_of=lambda messages: "unused"):
    def adapt(_, row, path, number):
        return {"text": text_of(row["messages"]), "id": f"{path}/{number}", "metadata": row}

    return JsonlReader(job.data, adapter=adapt, add_file_path=False)


def writer(job):
    def adapt(_, document):
        return document.metadata | {"n_tokens": document.metadata.get("token_count", 0)}

    return ParquetWriter(job.out, adapter=adapt, use_content_defined_chunking=False)


def keep_wanted(documents, rank, world_size):
    return (each for each in documents if is_wanted(each.metadata["messages"]))


def counting(job):
    from datatrove.pipeline.tokens import TokensCounter

    render = renderer(job.template)

    def rendered(documents, rank, world_size):
        for document in documents:
            [document.text] = render([document.metadata["messages"]])
            yield document

    return [rendered, TokensCounter(job.tokenizer, batch_size=64)]


def minhash(job):
    """As curate: lowercase words, 3-grams and 128 hashes. The bands suit a similarity of 0.9."""
    from datatrove.pipeline.dedup import minhash as stages
    from datatrove.utils.text import TextNormConfig
    from datatrove.utils.word_tokenizers import WordTokenizer
    from xxhash import xxh64_intdigest

    class Spaces(WordTokenizer):
        """Faster than the default, spaCy, and needs no data."""

        word_tokenize = staticmethod(str.split)
        sent_tokenize = span_tokenize = None

    plain = TextNormConfig(norm_unicode_diacritics=False, norm_numbers=False)
    config = stages.MinhashConfig(n_grams=3, num_buckets=8, hashes_per_bucket=16, norm_config=plain)
    signatures, pairs, removed = (f"{job.work}/{n}" for n in ("signatures", "pairs", "removed"))
    signing = stages.MinhashDedupSignature(signatures, config, language=Spaces())
    # Its own hash function, but given bytes: xxhash 4 takes no text.
    signing._hash_func = lambda text: xxh64_intdigest(text.encode())
    execute(job, "sign", [reader(job, prose_of), signing])
    pairing = stages.MinhashDedupBuckets(signatures, pairs, config=config, lines_to_buffer=1000)
    execute(job, "pair", [pairing], config.num_buckets)
    execute(job, "cluster", [stages.MinhashDedupCluster(pairs, removed, config)], 1)
    execute(job, "write", [reader(job), stages.MinhashDedupFilter(removed), writer(job)])


def through(steps_of):
    return lambda job: execute(job, "all", [reader(job), *steps_of(job), writer(job)])


if __name__ == "__main__":
    run_job(
        {
            "filter": through(lambda job: [keep_wanted]),
            "filter_and_count": through(lambda job: [keep_wanted, *counting(job)]),
            "count": through(counting),
            "minhash": minhash,
        }
    )
