"""Count a sample of the selection again with `tokenizers`, which is the reference."""

import msgspec
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA, Conversation
from curate.plan import Plan
from curate.runtime.database import Database
from curate.tokens.counter import Counter
from curate.tokens.template import Renderer
from curate.tokens.tokenizer_files import read_tokenizer

_ROWS_PER_SOURCE = 4


def counts_agree_with_reference(database: Database, plan: Plan) -> bool:
    renderer = Renderer(plan.template)
    counter = Counter(read_tokenizer(plan.tokenizer), reference_only=True)
    for row in database.rows("spot_check_sample", rows_per_source=_ROWS_PER_SOURCE):
        part = pq.ParquetFile(row["part"]).read(TEXT_SCHEMA.names, use_threads=False)
        [text] = part.slice(row["part_row"], 1).to_pylist()
        counts = counter.count(renderer.render(msgspec.convert(text, Conversation)))
        if counts.n_tokens != row["n_tokens"]:
            return False
        if row["n_trained_tokens"] not in (None, counts.n_trained_tokens):
            return False
    return True
