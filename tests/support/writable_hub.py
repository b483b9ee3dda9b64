"""A Hub that can be pushed to, on loopback, written from huggingface_hub's source."""

import base64
import hashlib
import json
import re
import socket
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlparse

TOKEN = "hf_" + "madeUp" * 5 + "only"
_PART_BYTES = 4096
_REPO = r"(?P<name>[\w-]+/[\w-]+)"
_API = f"/api/datasets/{_REPO}"
_ROUTES = {
    "info": f"GET {_API}(?:/revision/(?P<revision>\\w+))?",
    "tree": f"GET {_API}/tree/(?P<revision>\\w+)/?(?P<folder>.*)",
    "paths": f"POST {_API}/paths-info/(?P<revision>\\w+)",
    "resolve": f"(?:GET|HEAD) /datasets/{_REPO}/resolve/(?P<revision>\\w+)/(?P<path>.+)",
    "create": "POST /api/repos/create",
    "validate": "POST /api/validate-yaml",
    "preupload": f"POST {_API}/preupload/main",
    "batch": f"POST /datasets/{_REPO}.git/info/lfs/objects/batch",
    "put": r"PUT /storage/(?P<oid>\w+)(?:/(?P<part>\d+))?",
    "complete": r"POST /storage/(?P<oid>\w+)",
    "verify": "POST /lfs/verify",
    "commit": f"POST {_API}/commit/main",
    "xet_token": f"GET {_API}/xet-write-token/main",
    "xorb": r"POST /storage/xet/v1/xorbs/default/\w+",
    "xet_shard": "POST /storage/xet(?:/v1)?/shards",
}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def _is_large(path):
    return path.endswith(".parquet")


def _git_oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)  # each one's files, oldest first

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[_git_oid(b"%d" % len(self.commits))] = files


class WritableHub:
    """`faults` maps a route to what its next requests meet: a status, "cut" before the request
    has an effect, "lost" after it, None for nothing, or a function to call first."""

    def __init__(self, serve):
        self.repositories, self.faults = {}, {}
        self.requests = []  # (route, body)
        self.objects, self.parts, self.stored = {}, {}, []
        self.xet_files = []  # what Xet may have been sent; its chunks are not put together here
        self.url = serve(type("Handler", (_Handler,), {"hub": self}))

    def add(self, name, files=(), private=True):
        self.repositories[name] = Repository(private)
        self.repositories[name].commit({".gitattributes": b"*.parquet filter=lfs\n", **dict(files)})
        return self.repositories[name]

    def bodies(self, route):
        return [body for each, body in self.requests if each == route]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.read_body()
        line = f"{self.command} {unquote(urlparse(self.path).path)}"
        found = [(r, m) for r, pattern in _ROUTES.items() if (m := re.fullmatch(pattern, line))]
        if not found:
            return self.reply({"error": line}, 404)
        route, arguments = found[0][0], found[0][1].groupdict()
        self.hub.requests.append((route, self.body))
        self.fault = (self.hub.faults.get(route) or [None]).pop(0)
        if callable(self.fault):
            self.fault()
        elif self.fault == "cut":
            return self.connection.shutdown(socket.SHUT_RDWR)
        elif isinstance(self.fault, int):
            limit = {"RateLimit": '"api";r=0;t=7'} if self.fault == 429 else {}
            return self.reply(
                b"<html>No.</html>", self.fault, {"Content-Type": "text/html"} | limit
            )
        if "/storage/" not in line and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid username or password."}, 401)
        if "name" in arguments:
            self.name = arguments.pop("name")
            if not (repository := self.hub.repositories.get(self.name)):
                return self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
            revision = arguments.pop("revision", None)
            self.revision = repository.head if revision in (None, "main") else revision
            self.repository, self.files = repository, repository.commits[self.revision]
        return getattr(self, route)(**arguments)

    do_HEAD = do_POST = do_PUT = do_GET
    fault = None

    def info(self):
        siblings = [{"rfilename": path} for path in self.files]
        about = {"id": self.name, "sha": self.revision, "private": self.repository.private}
        self.reply(about | {"siblings": siblings})

    def entries(self):
        folders = {path.rpartition("/")[0] for path in self.files} - {""}
        entries = [{"type": "directory", "path": path, "oid": "0" * 40} for path in folders]
        for path, content in self.files.items():
            entry = {"type": "file", "path": path, "size": len(content), "oid": _git_oid(content)}
            pointer = {"oid": sha256(content), "size": len(content), "pointerSize": 130}
            entries.append(entry | ({"oid": "0" * 40, "lfs": pointer} if _is_large(path) else {}))
        return entries

    def tree(self, folder):
        is_deep = "recursive=true" in self.path.lower()
        inside = [e for e in self.entries() if not folder or e["path"].startswith(f"{folder}/")]
        self.reply([e for e in inside if is_deep or e["path"].rpartition("/")[0] == folder])

    def paths(self):
        wanted = parse_qs(self.body.decode())["paths"]
        self.reply([entry for entry in self.entries() if entry["path"] in wanted])

    def resolve(self, path):
        headers = {"X-Repo-Commit": self.revision}
        if path not in self.files:
            return self.reply({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        return self.reply(self.files[path], 200, headers | {"ETag": _git_oid(self.files[path])})

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        exists = name in self.hub.repositories
        if not exists:
            self.hub.add(name, private=asked.get("visibility") == "private")
        self.reply({"url": f"{self.hub.url}/datasets/{name}"}, 409 if exists else 200)

    def validate(self):
        self.reply({"warnings": [], "errors": []})

    def preupload(self):
        asked = json.loads(self.body)
        ignored = (asked.get("gitIgnore") or self.files.get(".gitignore", b"").decode()).split("\n")
        answers = []
        for path in (file["path"] for file in asked["files"]):
            mode, oid_of = ("lfs", sha256) if _is_large(path) else ("regular", _git_oid)
            answer = {"path": path, "uploadMode": mode}
            answer["shouldIgnore"] = any(fnmatch(path, pattern) for pattern in ignored)
            answer["oid"] = oid_of(self.files[path]) if path in self.files else None
            answers.append(answer)
        self.reply({"files": answers})

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for each in objects:
            if each["oid"] not in self.hub.objects:
                upload = {"href": f"{self.hub.url}/storage/{each['oid']}"}
                if (n_parts := -(-each["size"] // _PART_BYTES)) > 1:
                    parts = {str(n + 1): f"{upload['href']}/{n}" for n in range(n_parts)}
                    upload["header"] = {"chunk_size": str(_PART_BYTES), **parts}
                verify = {"href": f"{self.hub.url}/lfs/verify"}
                each["actions"] = {"upload": upload, "verify": verify}
        self.reply({"objects": objects})

    def put(self, oid, part):
        self.hub.parts.setdefault(oid, {})[int(part or 0)] = self.body
        return self.reply({}, 200, {"ETag": _git_oid(self.body)}) if part else self.complete(oid)

    def complete(self, oid):
        content = b"".join(body for _, body in sorted(self.hub.parts[oid].items()))
        if sha256(content) != oid:
            return self.reply({"error": "The content has another hash."}, 400)
        self.hub.objects[oid] = content
        self.hub.stored.append(oid)
        return self.reply({})

    def verify(self):
        self.reply({}, 200 if json.loads(self.body)["oid"] in self.hub.objects else 404)

    def xet_token(self):
        access = {"casUrl": f"{self.hub.url}/storage/xet", "accessToken": "x", "exp": 2**32}
        names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
        self.reply(access, 200, dict(zip(names, access.values(), strict=True)))

    def xorb(self):
        self.reply({"was_inserted": True})

    def xet_shard(self):
        for content in self.hub.xet_files:
            # Xet writes a hash as four little-endian numbers.
            digest = hashlib.sha256(content).digest()
            if b"".join(digest[at : at + 8][::-1] for at in range(0, 32, 8)) in self.body:
                self.hub.objects[sha256(content)] = content
        self.reply({"result": 1})

    def commit(self):
        header, *changes = map(json.loads, self.body.splitlines())
        if header["value"].get("parentCommit", self.revision) != self.revision:
            return self.reply({"error": "A commit has happened since."}, 412)
        files = dict(self.files)
        for kind, change in ((line["key"], line["value"]) for line in changes):
            if kind == "file":
                files[change["path"]] = base64.b64decode(change["content"])
            elif kind == "lfsFile" and change["oid"] in self.hub.objects:
                files[change["path"]] = self.hub.objects[change["oid"]]
            elif kind != "deletedFile" or files.pop(change["path"], None) is None:
                return self.reply({"error": f"{change['path']} does not exist."}, 400)
        self.repository.commit(files)
        url = f"{self.hub.url}/datasets/{self.name}/commit/{self.repository.head}"
        return self.reply({"commitUrl": url, "commitOid": self.repository.head})

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, body, status=200, headers=()):
        if self.fault == "lost":
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for key, value in (dict(headers) | {"Content-Length": len(content)}).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass
