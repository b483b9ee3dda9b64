import runpy
from collections import Counter

import pytest
from support.rows import assistant, chat, numbered, row, system, user

from curate.recipe.draft import Draft
from curate.recipe.model import Recipe

LIGHT = {"extends": "light", "judge": "none"}


def shipped(project):
    return [
        (r["system_prompt_id"], [(m["role"], m["content"]) for m in r["messages"][:-1]])
        for r in project.exported()
    ]


def test_own_prompts_preambles_and_stated_roles(project):
    rows = [
        row({"role": "developer", "content": "Be brief."}, user("A?"), assistant()),
        row(system("One."), {"role": "developer", "content": "Two."}, user("B?"), assistant()),
        chat("Use Python.\n\nC?"),
        chat("You are a coding assistant. D?"),
    ]
    project.run(rows, {"preambles": ["Use Python.\n\n"]}, **LIGHT)
    assert shipped(project) == [
        (-2, [("system", "Be brief."), ("user", "A?")]),
        (-2, [("system", "One.\n\nTwo."), ("user", "B?")]),
        (-3, [("system", "Use Python.\n\n"), ("user", "C?")]),
        (-3, [("user", "You are a coding assistant. D?")]),
    ]


def test_the_draw_has_the_recipes_shares(project):
    project.run([chat(f"You are given {n}.") for n in range(3000)], **LIGHT)
    shares = {id: n / 3000 for id, n in Counter(project.column("system_prompt_id")).items()}
    assert shares == pytest.approx({-1: 0.289} | dict.fromkeys(range(4), 0.711 / 4), abs=0.025)
    openings = {(id, messages[0]) for id, messages in shipped(project) if id >= 0}
    prompts = Draft("light", {}).validate(Recipe).system_prompts.prompts
    assert openings == {(id, ("system", text)) for id, text in enumerate(prompts)}
    assert all(len(messages) == 1 for id, messages in shipped(project) if id == -1)


def test_the_draw_depends_on_the_opening_turn_alone(project):
    project.run(numbered(20), **LIGHT)
    first = project.column("system_prompt_id")
    others = [row(system(""), r["messages"][0], assistant("Other.")) for r in numbered(20)]
    project.run(others[::-1], **LIGHT)
    assert project.column("system_prompt_id") == first[::-1]


def test_light_knows_the_preamble_of_its_code_sources(shared):
    preamble = runpy.run_path(shared / "bench" / "make_pools.py")["CODE_PREAMBLE"]
    sources = Draft("light", {}).validate(Recipe).sources
    assert sources["comp_prog_python_00"].preambles == [preamble]
    assert sources["comp_prog_python_01"].preambles == [preamble]
