"""Store a workspace, a verdict store and an export, for tests/test_formats.py to open.

uv run scripts/make_format_sample.py NAME [COMMIT]

Run it for each release that changes what is stored, and never remake an earlier sample.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import tomllib
from http.server import ThreadingHTTPServer
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.judge import ScriptedJudge
from support.project import json_lines
from support.rows import numbered, routed, tool_chat
from support.tokenizers import write_small_tokenizer

ROOT = Path(__file__).parents[1]
ROWS = [*routed("P=0.9", ""), tool_chat('{"city": "Oslo"}'), *numbered(6), b"{", *numbered(1)]
RECIPE = {
    "tokenizer": "tokenizer",
    "chat_template": "think",
    "screens": ["vea"],
    "sources": {"a": {"path": "data.jsonl", "budget": "all"}},
}
BUILD = "build mix.yaml --out out --work work --verdicts verdicts.duckdb --judge"


def serve(handler: type) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def checked_out(commit: str, folder: Path) -> Path:
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
    return folder


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


@click.command(help=__doc__)
@click.argument("name")
@click.argument("commit", default="HEAD")
def main(name: str, commit: str) -> None:
    # A workspace records its sources' paths, so this one names nobody.
    with tempfile.TemporaryDirectory(prefix="curate-") as temporary:
        code, folder = checked_out(commit, Path(temporary, "code")), Path(temporary, "sample")
        write_small_tokenizer(folder / "tokenizer")
        (folder / "data.jsonl").write_bytes(json_lines(ROWS))
        (folder / "mix.yaml").write_text(json.dumps(RECIPE))
        scripts = tomllib.loads((code / "pyproject.toml").read_text())["project"]["scripts"]
        module, function = scripts["curate"].split(":")
        program = [sys.executable, "-c", f"from {module} import {function}; {function}()"]
        subprocess.run(
            [*program, *BUILD.split(), ScriptedJudge(serve).url],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(code)},
            check=True,
        )
        with tarfile.open(packed := Path(temporary, "packed"), "w:xz") as tar:
            tar.add(folder, ".", filter=anonymous)
        shutil.copyfile(packed, ROOT / "tests/samples" / f"{name}.tar.xz")


if __name__ == "__main__":
    main()
