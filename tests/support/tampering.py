"""Edit an export, and make its hashes and build id right again."""

import pyarrow as pa
import pyarrow.parquet as pq

from curate.output.manifest import Shard, read_manifest
from curate.runtime.keys import file_digest


class Tamperer:
    def __init__(self, project):
        self.project, self.folder = project, project.out
        self.manifest = read_manifest(self.folder)

    def rows(self, name):
        return pq.read_table(self.folder / name).to_pylist()

    def write(self, name, rows):
        schema = pq.read_schema(self.folder / name)
        pq.write_table(pa.Table.from_pylist(rows, schema), self.folder / name, row_group_size=4)

    def edit_document(self, source_row, edit):
        """Alike in `default` and in the source `a`. Gives its id."""
        for shard in self.manifest.shards:
            if shard.config in ("default", "a"):
                rows = self.rows(shard.path)
                [found] = [r for r in rows if (r["source"], r["source_row"]) == ("a", source_row)]
                edit(found)
                self.write(shard.path, rows)
        return found["doc_id"]

    def as_last_release(self):
        """It wrote no outcomes, report or routers."""
        for name in self.manifest.other_files.keys() - {"README.md", "chat_template.jinja"}:
            del self.manifest.other_files[name]
            (self.folder / name).unlink()
        for screen in self.manifest.screens:
            screen.fields, screen.router = [], {}
        return self.seal()

    def seal(self):
        manifest = self.manifest
        paths = [self.folder / shard.path for shard in manifest.shards]
        manifest.shards = [Shard.of(path, pq.read_metadata(path).num_rows) for path in paths]
        manifest.other_files = {n: file_digest(self.folder / n) for n in manifest.other_files}
        manifest.build_id = manifest.content_id()
        manifest.write(self.folder)
        return self.project
