"""Pushes, through the real client, to a Hub on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time

import httpx2
import pytest
from huggingface_hub import constants
from support.project import Project
from support.rows import numbered
from support.writable_hub import TOKEN, WritableHub, sha256

import curate
from curate.publishing import commit

REPO = "lab/mix"
pytestmark = pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")  # the client's


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def hub(serve, project, monkeypatch):
    hub = WritableHub(serve)
    for name in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("HF_HOME", str(project.folder / "hf"))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    for switch in ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(switch, "1")
        monkeypatch.setattr(constants, switch, True)
    # This process has read the environment already.
    downloads = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", downloads)
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(project.folder / "hf/hub"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(project.folder / "hf/token"))
    send = httpx2.Client.send

    def send_only_to_loopback(client, request, **options):
        assert str(request.url).startswith("http://127.0.0.1:")
        return send(client, request, **options)

    monkeypatch.setattr(httpx2.Client, "send", send_only_to_loopback)
    return hub


@pytest.fixture(scope="module")
def builds(tmp_path_factory, small_tokenizer):
    """`first` has the sources a and b. `second` has other rows, and only a."""
    project = Project(tmp_path_factory.mktemp("builds"), small_tokenizer)
    paths = {"a": project.write(numbered(5)), "b": project.write(numbered(3, 5), "b.jsonl")}
    options = {"verdicts": project.folder / "verdicts.duckdb"}
    sources = {name: {"path": str(path), "budget": "all"} for name, path in paths.items()}
    project.recipe(sources=sources).build(out=project.folder / "first", **options)
    project.write(numbered(4, 20))
    project.recipe().build(out=project.folder / "second", **options)
    return project.folder


@pytest.fixture
def first(builds, tmp_path):
    return shutil.copytree(builds / "first", tmp_path / "first")


@pytest.fixture
def second(builds):
    return builds / "second"


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def published(hub):
    return {n: c for n, c in hub.repositories[REPO].files.items() if n != ".gitattributes"}


def refusal(folder, repo=REPO, **options):
    with pytest.raises(curate.CurateError) as error:
        curate.push(folder, repo, **options)
    return str(error.value)


def test_a_push_is_one_private_commit_of_the_listed_files(hub, first, builds, small_tokenizer):
    listed = files_in(first)
    (first / "notes.txt").write_text("Not for others.")
    (first / "a/train-00009-of-00009.parquet").write_text("Nor this.")
    pushed = curate.push(first, REPO)
    repository = hub.repositories[REPO]
    assert published(hub) == listed
    assert repository.private and len(repository.commits) == 2
    assert (pushed.commit, pushed.was_up_to_date) == (repository.head, False)
    assert hub.bodies("complete") and len(hub.stored) == 4
    sent = b"".join([*(body for _, body in hub.requests), *listed.values()])
    for private in (TOKEN, builds, first.parent, small_tokenizer.parent):
        assert str(private).encode() not in sent


def test_the_command_prints_a_commit_that_loads(hub, project, first, second):
    run = project.command("push", first, REPO)
    pinned = hub.repositories[REPO].head
    assert f"Commit to pin: {pinned}" in run.stdout, run.stderr
    curate.push(second, REPO)
    script = (
        "from datasets import load_dataset\n"
        f"for config, revision in ('default', '{pinned}'), ('b', '{pinned}'), ('default', None):\n"
        f"    print(len(load_dataset('{REPO}', config, split='train', revision=revision)))"
    )
    # Or it would ask the dataset viewer, at an address that HF_ENDPOINT does not change.
    script = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n" + script
    quiet = os.environ | {"HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, env=quiet)
    assert loaded.stdout.split() == [b"8", b"3", b"4"], loaded.stderr.decode()


def test_an_unchanged_push_sends_nothing_and_names_the_commit(hub, first):
    pinned = curate.push(first, REPO).commit
    hub.requests.clear()
    again = curate.push(first, REPO)
    assert (again.commit, again.was_up_to_date) == (pinned, True)
    assert {route for route, _ in hub.requests} == {"info", "tree", "resolve"}


def test_stale_files_of_ours_go_and_others_stay(hub, first, second, caplog):
    others = {"LICENSE": b"MIT", "b/notes.parquet": b"Mine.", ".gitignore": b"*.parquet"}
    repository = hub.add(REPO, others | {"README.md": b"By hand."})
    curate.push(first, REPO)
    assert published(hub) == files_in(first) | others
    assert "The card replaces README.md" in caplog.text
    curate.push(second, REPO)
    assert published(hub) == files_in(second) | others
    assert len(repository.commits) == 3


@pytest.mark.parametrize(
    "name, harm",
    [("manifest.json", "would replace it"), ("a/train-7.parquet", "would load as a shard")],
)
def test_a_strangers_file_in_the_way_stops_the_push(hub, first, name, harm):
    hub.add(REPO, {name: b"{}"})
    message = refusal(first)
    assert name in message and harm in message
    assert published(hub) == {name: b"{}"} and not hub.stored


def test_visibility_must_be_as_asked(hub, first):
    hub.add("lab/open", private=False)
    hub.add("lab/closed")
    assert "lab/open is public" in refusal(first, "lab/open")
    assert "lab/closed is private" in refusal(first, "lab/closed", public=True)
    assert "Write OWNER/NAME" in refusal(first, "open")
    assert {route for route, _ in hub.requests} == {"info"}
    curate.push(first, REPO, public=True)
    assert not hub.repositories[REPO].private


def test_a_repository_that_turns_public_meanwhile_gets_no_commit(hub, first):
    repository = hub.add(REPO)
    hub.faults["put"] = [lambda: setattr(repository, "private", False)]
    assert "is public" in refusal(first)
    assert not published(hub)


@pytest.mark.parametrize("name", ["a/train-00000-of-00001.parquet", "README.md"])
def test_a_damaged_export_is_refused(hub, first, name):
    (first / name).write_bytes((first / name).read_bytes()[:-1] + b"!")
    assert f"{name} has changed" in refusal(first)
    (first / name).unlink()
    assert f"{name} is missing" in refusal(first)
    assert not hub.repositories


def test_an_export_that_changes_meanwhile_gets_no_commit(hub, first, second):
    hub.faults["put"] = [lambda: shutil.copy(second / "README.md", first)]
    assert "README.md changed during the push" in refusal(first)
    assert not published(hub)


@pytest.mark.parametrize(
    "text, what",
    [
        (TOKEN, "token"),
        ("https://ann:s3cret@example.org", "password"),
        ("/{}/x", "local path"),
        ("{}/x", "local path"),
    ],
)
def test_private_text_from_the_recipe_is_not_pushed(hub, project, first, text, what):
    manifest = json.loads((first / "manifest.json").read_text())
    manifest["sources"][1]["where"] = f"origin <> '{text.format(project.folder.relative_to('/'))}'"
    (first / "manifest.json").write_text(json.dumps(manifest))
    message = refusal(first)
    assert what in message and "`sources[1].where`" in message
    assert TOKEN not in message and not hub.requests


def test_a_missing_wrong_or_weak_token_is_explained(hub, first, monkeypatch, waits):
    hub.faults["create"] = [403]
    assert "your token may write" in refusal(first)
    hub.faults["put"] = [401]
    assert "answered 401" in refusal(first)
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    message = refusal(first, "lab/other")
    assert "The token is not valid" in message and "hf_wrong" not in message
    monkeypatch.delenv("HF_TOKEN")
    assert "needs a Hugging Face token" in refusal(first)
    assert not waits and not published(hub) and len(hub.bodies("create")) == 2


@pytest.mark.parametrize("fault", [429, 503, "cut", "lost"])
def test_a_passing_fault_at_every_step_is_ridden_out(hub, first, second, fault, waits):
    uploading = ["preupload", "batch", "put", "complete", "verify", "validate", "commit"]
    for folder, more in ((first, "create"), (second, "resolve")):
        hub.faults = {route: [fault] for route in ["info", "tree", more, *uploading]}
        pushed = curate.push(folder, REPO)
        assert not any(hub.faults.values())
        assert published(hub) == files_in(folder)
        assert (pushed.commit, pushed.was_up_to_date) == (hub.repositories[REPO].head, False)
    assert len(hub.repositories[REPO].commits) == 3
    assert (7 in waits) == (fault == 429)


@pytest.mark.parametrize("route, fault", [("complete", "cut"), ("commit", 500), ("commit", 429)])
def test_a_failed_push_shows_nothing_and_resumes(hub, first, second, route, fault, waits):
    curate.push(second, REPO)
    hub.stored.clear()
    hub.faults[route] = [None] * (route == "complete") + [fault] * 50
    assert "finished uploads are kept" in refusal(first)
    assert published(hub) == files_in(second) and hub.stored
    hub.faults.clear()
    curate.push(first, REPO)
    assert published(hub) == files_in(first)
    large = [sha256(c) for name, c in files_in(first).items() if name.endswith(".parquet")]
    assert sorted(hub.stored) == sorted(large)


@pytest.mark.parametrize("moment", ["put", "commit"])
def test_a_concurrent_push_is_not_overwritten(hub, first, second, moment, waits):
    repository = hub.add(REPO)
    hub.faults[moment] = [lambda: repository.commit(files_in(second))]
    assert "during this push, which stopped" in refusal(first)
    assert published(hub) == files_in(second)


def test_too_many_files_for_one_commit_are_refused(hub, first, monkeypatch):
    monkeypatch.setattr(commit, "_MOST_FILES", 3)
    assert "One commit takes 3 files" in refusal(first)
    assert not hub.repositories


def test_xet_uploads_and_resumes(hub, project, first, monkeypatch):
    pytest.importorskip("hf_xet")
    monkeypatch.delenv("HF_HUB_DISABLE_XET")
    hub.xet_files = list(files_in(first).values())
    hub.faults = {"xet_token": [403] * 50}
    assert "your token may write" in project.command("push", first, REPO, timeout=60).stderr
    hub.faults = {"xorb": [503], "commit": [401]}
    assert "The token is not valid" in project.command("push", first, REPO, timeout=60).stderr
    assert len(hub.bodies("xorb")) > 1 and not published(hub)
    hub.requests.clear()
    run = project.command("push", first, REPO, timeout=60)
    assert published(hub) == files_in(first), run.stderr
    assert not hub.bodies("xorb") and not hub.bodies("put")


def test_a_build_checks_the_repository_first_and_pushes_when_up_to_date(hub, project):
    project.write(numbered(3))
    project.recipe()
    hub.add("lab/open", private=False)
    assert "lab/open is public" in project.refusal(push="lab/open")
    assert "--public needs --push" in project.refusal(public=True)
    assert not project.out.exists() and not list(project.work.rglob("*.parquet"))
    hub.faults["commit"] = [403]
    assert f"The build is complete in {project.out}" in project.refusal(push=REPO)
    built = project.build(push=REPO)
    assert built.was_up_to_date and published(hub) == project.files()
    run = project.command("build", "mix.yaml", "--out=out", "--work=work", "--push", REPO)
    assert f"Nothing changed in {hub.url}/datasets/{REPO} (private)" in run.stdout
    assert f"Commit to pin: {built.push.commit}" in run.stdout


def test_traces_are_pushed_by_the_same_rules(hub, project):
    def push(repo_id, **options):
        options |= {"push_to_hub": True, "repo_id": repo_id, "llm_redact": False}
        return curate.build_traces(input_file=logs, output_dir=project.out, **options)

    logs = project.write(numbered(3), "logs.jsonl")
    hub.add("lab/open", private=False)
    for repo, message in ((None, "needs --repo-id"), ("lab/open", "lab/open is public")):
        with pytest.raises(curate.CurateError, match=message):
            push(repo)
    assert not project.out.exists()
    hub.add("lab/taken", {"data.jsonl": b"Mine."})
    with pytest.raises(curate.CurateError, match="would replace it"):
        push("lab/taken")

    assert push(REPO, export_scenarios=True).url == f"{hub.url}/datasets/{REPO}"
    repository = hub.repositories[REPO]
    assert repository.private and "scenarios.md" in repository.files
    repository.commit(repository.files | {"notes": b"Mine."})
    project.write(numbered(4), "logs.jsonl")
    options = ["--no-llm-redact", "--output-dir=out", "--push-to-hub", f"--repo-id={REPO}"]
    run = project.command("traces", "--input-file", logs, *options)
    assert f"Commit to pin: {repository.head}" in run.stdout, run.stderr
    local = project.files()
    assert published(hub) == local | {"README.md": local["dataset_card.md"], "notes": b"Mine."}
    assert "scenarios.md" not in local
