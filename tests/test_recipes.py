import pytest
from support.rows import chat, numbered

import curate
from curate.recipe.draft import Draft
from curate.recipe.model import Recipe


def test_all_mistakes_are_reported_together_with_lines(project):
    project.write([chat()])
    project.mix.write_text(f"""\
tokenizer: {project.tokenizer}
chat_template: thinks
sources:
  math:
    path: data.jsonl
    budjet: 200M
    where: n_tool > 0
  code:
    path: date.jsonl
    budget: lots
    order_by: random()
    order_by: n_chars
""")
    lines = [line.removeprefix(f"{project.mix}:") for line in project.refusal().splitlines()]
    expected = [
        ("2: chat_template", 'Did you mean "think"?'),
        ('6: sources.math: unknown key "budjet"', 'Did you mean "budget"?'),
        ('7: sources.math.where: unknown column "n_tool"', 'Did you mean "n_tools"?'),
        ("9: sources.code.path", 'Did you mean "data.jsonl"?'),
        ('10: sources.code.budget: "lots"', "or `all`."),
        ("11: sources.code.order_by: random", "doc_id)."),
        ("12: sources.code.order_by", "Remove or rename one."),
    ]
    assert len(lines) == len(expected)
    for line, (start, end) in zip(lines, expected, strict=True):
        assert line.startswith(start) and line.endswith(end)
    assert not project.work.exists()


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("n_tools", "not true or false"),
        ("n_tools >", "cannot run"),
        ("true); drop table facts; select (true", "several statements"),
        ("doc_id in (from read_csv('data.jsonl'))", "cannot run"),
        ("doc_id::int > 0", "failed on a row"),
    ],
)
def test_a_bad_expression_is_explained(project, where, cause):
    project.write([chat()])
    assert cause in project.recipe({"where": where}).refusal()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources:\n\tmath: 1", "mix.yaml:2: invalid YAML"),
        ("- a list", "a recipe is a mapping"),
        ("extends: mix.yaml", "leads back to this recipe"),
        ("extends: lite", "neither a preset nor a file"),
        ("#" * (2 << 20), "at most 1 MiB"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "at most 100,000 values",
        ),
    ],
    ids=["tab", "list", "loop", "parent", "size", "aliases"],
)
def test_a_file_that_is_no_recipe_is_refused(project, text, cause):
    project.mix.write_text(text)
    assert cause in project.refusal()


@pytest.mark.parametrize(
    ("written", "tokens"),
    [("62.5M", 62_500_000), ("1b", 10**9), ("500k", 500_000), ("1,000", 1000), (1e6, 10**6)],
)
def test_budgets_as_people_write_them(project, written, tokens):
    budget = Draft(project.recipe({"budget": written}).mix, {}).validate(Recipe).budget_of("a")
    assert (budget.whole, budget.unit) == (tokens, "tokens")
    assert budget.scaled(0.07).whole == tokens * 7 // 100


def test_extends_merges_rules_and_replaces_sources(project):
    project.recipe(extends="light", rules={"max_tokens": "8k"})
    recipe = Draft(project.mix, {}).validate(Recipe)
    assert (recipe.rules.max_tokens, recipe.rules.require_reasoning) == (8000, True)
    assert len(recipe.rules.forbidden_names) == 24
    assert list(recipe.sources) == ["a"]


def test_paths_are_relative_to_the_file_that_gives_them(project):
    project.write(numbered(2))
    project.recipe()
    project.mix = project.folder / "elsewhere" / "child.yaml"
    project.mix.parent.mkdir()
    project.mix.write_text("extends: ../mix.yaml\nseed: 7\n")
    manifest = project.build().manifest
    assert (manifest.n_documents, manifest.seed) == (2, 7)


def test_light_asks_for_a_billion_tokens():
    sources = Draft("light", {}).validate(Recipe).sources.values()
    assert sum(source.budget.whole for source in sources) == 10**9


def test_names_joined_by_commas_are_not_taken_for_one_name(project):
    project.write([chat()])
    assert "Write a list" in project.recipe(rules={"forbidden_names": "OpenAI, ChatGPT"}).refusal()


def test_a_newcomers_slips_are_named(project):
    project.write([chat()])
    assert "Correct --mirror" in project.recipe({"path": "hf://datasets/a/b"}).refusal(mirror="no")
    project.recipe()
    project.mix.write_text(project.mix.read_text().replace('"all"', "200,000"))
    assert "write a number as 200000 or 200k" in project.refusal()
    with pytest.raises(curate.CurateError, match=r"is a folder\. `curate init "):
        curate.build(project.folder)
    with pytest.raises(curate.CurateError, match="an argument of its own"):
        curate.load(["a"])
