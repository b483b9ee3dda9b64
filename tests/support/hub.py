"""A stand-in for the Hub's read API, on loopback."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlparse


def hub_handler(name, commits):
    """`commits` maps a commit hash to its files. The last is `main`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            pattern = rf".*/{name}(?:/(revision|tree|resolve)/(\w+)/?(.*))?"
            parts = re.fullmatch(pattern, unquote(urlparse(self.path).path))
            if not parts:
                return self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
            commit = list(commits)[-1] if parts[2] in (None, "main") else parts[2]
            files = commits[commit]
            if parts[1] == "resolve":
                content = files[parts[3]]
                return self.reply(200, content, {"X-Repo-Commit": commit, "ETag": _oid(content)})
            tree = [
                {"type": "file", "path": path, "size": len(content), "oid": _oid(content)}
                for path, content in files.items()
            ]
            info = {"id": name, "sha": commit, "siblings": [{"rfilename": f} for f in files]}
            return self.reply(200, json.dumps(tree if parts[1] == "tree" else info).encode(), {})

        do_HEAD = do_GET

        reply = _reply

        def log_message(self, *_):
            pass

    return Handler


def _reply(handler, status, body, headers):
    handler.send_response(status)
    for key, value in (headers | {"Content-Length": len(body)}).items():
        handler.send_header(key, value)
    handler.end_headers()
    if handler.command != "HEAD":
        handler.wfile.write(body)


def _oid(content):
    return hashlib.sha1(content).hexdigest()
