"""A row group as token ids and labels, under the names that TRL and Axolotl take as they are."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curate.conversation import TEXT_SCHEMA
from curate.conversion.parts import LABELS, Part, conversations_of, labels_in
from curate.conversion.row_group import RowGroup
from curate.errors import CurateError
from curate.measure.candidates import loaded_counter, loaded_renderer
from curate.output.shard_files import shard_writer
from curate.tokens.counter import Counts, Tokens
from curate.tokens.template import ChatTemplate, RenderError, Rendering
from curate.tokens.tokenizer_files import TokenizerFiles

_NO_LOSS = -100
_BYTES_PER_TOKEN = 9
_COUNTS = list(Counts._fields)


class TokenIds(NamedTuple):
    tokenizer: TokenizerFiles
    template: ChatTemplate
    is_counted: bool  # whether the rows are as the build counted them

    def write(self, group: RowGroup, path: Path) -> Part:
        rows = group.read([*LABELS, *_COUNTS, *TEXT_SCHEMA.names])
        doc_ids = [labels["doc_id"] for labels in labels_in(rows)]
        renderer = loaded_renderer(self.template)
        renderings, unfit = {}, []
        for at, conversation in enumerate(conversations_of(rows, group)):
            try:
                renderings[at] = renderer.render(conversation)
            except RenderError as error:
                unfit.append((at, doc_ids[at], f"is refused by the template ({error})"))
        stored = None
        if self.is_counted:
            counts = rows.select(_COUNTS).to_pylist()
            stored = [Counts(**counts[at]) for at in renderings]
        encoded = self._encode(list(renderings.values()), stored)
        for at, tokens, expected in zip(renderings, encoded, stored or (), strict=False):
            if (found := tokens.counts()) != expected:
                raise CurateError(
                    f"{group.path}: {doc_ids[at]} gives {found[0]} tokens, {found[1]} trained, but "
                    f"the build counted {expected[0]} and {expected[1]}. Build again with this "
                    "version of curate."
                )
        lengths = np.array([len(tokens.ids) for tokens in encoded], dtype=np.int64)
        if encoded:
            table = _table(encoded, lengths)
            with shard_writer(path, table.schema) as writer:
                writer.write_table(table, len(table))
        return Part((lengths * _BYTES_PER_TOKEN).tolist(), unfit, {})

    def _encode(self, renderings: list[Rendering], stored: list[Counts] | None) -> list[Tokens]:
        """The fast ids stand if every count is the build's, and the first row's ids are exact."""
        counter = loaded_counter(self.tokenizer, False)
        if stored:
            encoded = list(map(counter.encode, renderings))
            is_exact = np.array_equal(
                encoded[0].ids, counter.encode_by_reference(renderings[0]).ids
            )
            if is_exact and [tokens.counts() for tokens in encoded] == stored:
                return encoded
        return list(map(counter.encode_by_reference, renderings))


def _table(encoded: list[Tokens], lengths: np.ndarray) -> pa.Table:
    """No other column: Axolotl's packing joins every column of a row as if it held tokens."""
    ids = np.concatenate([tokens.ids for tokens in encoded]).astype(np.int32)
    mask = np.concatenate([tokens.mask() for tokens in encoded])
    offsets = pa.array(np.concatenate([[0], lengths.cumsum()]), pa.int32())
    columns = {
        "input_ids": ids,
        "attention_mask": np.ones(len(ids), dtype=np.int8),
        "labels": np.where(mask, ids, _NO_LOSS),
    }
    return pa.table({name: pa.ListArray.from_arrays(offsets, v) for name, v in columns.items()})
