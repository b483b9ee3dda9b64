import json
import subprocess
from pathlib import Path

from support.oracle import assert_counts_match
from support.project import read_config
from support.rows import chat
from support.tokenizers import SMOL

from curate.outcomes import MEANINGS

ROOT = Path(__file__).parents[1]


def test_the_demo_shows_the_outcomes_of_every_rule(project):
    built = project.command("build", "demo")
    assert built.returncode == 0, built.stderr
    counts = "select outcome, count(*) as n from documents group by all"
    rows = json.loads(project.command("sql", counts, "--format", "json").stdout)
    found = {row["outcome"]: row["n"] for row in rows}
    need_more = {"screened_out", "unredacted", "not_a_conversation"}  # a model, or a folder
    need_more |= {"over_cap", "contaminated", "near_duplicate"}  # keys that the demo leaves off
    assert found.keys() == MEANINGS.keys() - need_more
    assert f"as there is no judge: {found['unjudged']}." in built.stdout
    exported = read_config(project.out / "demo")
    assert {row["system_prompt_id"] for row in exported} == set(range(-3, 4))
    assert_counts_match(exported, project.out / "demo", SMOL)


def test_a_wheel_installed_elsewhere_builds_the_same_demo(project):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "-o", "dist", ROOT], check=True)
    wheel = next(project.folder.glob("dist/*.whl"))
    subprocess.run(
        ["uv", "tool", "run", "--isolated", "--from", wheel, "curate", "build", "demo"], check=True
    )
    installed = project.files()
    assert project.command("build", "demo", "--work", "other").returncode == 0
    assert project.files() == installed


def test_mistakes_end_in_a_message_and_no_traceback(project):
    project.run([chat()])
    for arguments, cause in [
        (["build", "lihgt"], 'Did you mean "light"?'),
        (["sql", "from documents"], "holds no build"),
        (["sql", "delete from documents", "--work", "work"], "read-only"),
    ]:
        failed = project.command(*arguments)
        assert failed.returncode == 1
        assert cause in failed.stderr and "Traceback" not in failed.stderr
