"""What verdicts do to a mix. The judge is scripted, so that they are known."""

import json
import shutil

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.judge import CALIBRATION, completion, verdict
from support.project import read_config
from support.rows import assistant, chat, numbered, routed, row, user

from curate.api import building
from curate.judges.question import defused, verbatim
from curate.measure import spot_check
from curate.recipe.judging import Screen
from curate.runtime.session import BatchSizes
from curate.screening.chunks import chunks_of

QUALITY = {"rubric": "Give 1 to a good answer.", "threshold": "none"}


@pytest.fixture
def run(project, judge):
    def run(rows, source=None, screens=("vea",), **keys):
        judge.asked.clear()
        return project.run(rows, source, screens=screens, judge=judge.url, **keys)

    return run


def test_exclusions_refill_and_nothing_past_the_cut_is_judged(project, judge, run):
    rows = routed("P=0.9", "", "P=0.6", "", "", "P=0.9")
    project.run(rows)
    budget = {"budget": project.column("n_tokens")[1] + 1}
    assert run(rows, budget) == ["screened_out", "selected"] * 2 + ["over_budget"] * 2
    assert len(judge.asked) == 4
    assert [r["vea_regex_hit"] for r in project.exported()] == [True, True]
    assert project.column("round(vea_score, 2)") == [0.9, 0.01, 0.6, 0.01, None, None]


def test_the_screens_configs_and_the_card(project, run):
    remark = "A trick? " + "Hm. " * 500 + "P=0.8"
    run([chat(), *routed(""), chat(reasoning=remark)])
    judged = project.exported("vea_judge")
    assert [(r["source_row"], r["vea_llm"], r["vea_chunks_scored"]) for r in judged] == [
        (2, False, 1),
        (3, True, 2),
    ]
    [excluded] = project.exported("vea_excluded")
    assert excluded["messages"][1]["reasoning_content"] == remark
    assert (excluded["reasoning_len"], excluded["vea_regex_pattern"]) == (len(remark), "trick")
    assert excluded["vea_judge_chunk_index"] == [1]
    assert excluded["vea_judge_reasoning"] == ["It says so."]
    assert excluded["vea_judge_quotes"][0] in remark
    assert len(read_config(project.out)) == 2
    card = (project.out / "README.md").read_text()
    assert "| `a` | 3 | 2 | 66.7% | 1 | 1 | 33.3% | 0 | 3 |" in card
    assert 'config_name: "vea_excluded"' in card
    assert project.query("select source_row, chunk_index from verdicts where is_positive") == [
        (3, 1)
    ]


def three_chunks(first="", last=""):
    turns = [f"A trick? {first}" + "a" * 1400, "b" * 1400, "c" * 1400 + last]
    return row(*(message for trace in turns for message in (user(), assistant(reasoning=trace))))


def test_a_partly_judged_document_never_ships_and_is_asked_about_again(project, judge, run):
    assert run([chat(), three_chunks(last="SORRY")]) == ["selected", "unjudged"]
    assert (
        "2 of 3 chunks judged; the reply holds no verdict: 'sorry'" in project.column("detail")[1]
    )
    [judged] = project.exported("vea_judge")
    assert (judged["vea_chunks_expected"], judged["vea_chunks_unjudged"]) == (3, 1)
    assert not (project.out / "vea_excluded").exists()
    judge.script = lambda text: 0.1
    assert run([chat(), three_chunks(last="SORRY")]) == ["selected", "selected"]
    assert [text[-5:] for text in judge.asked] == ["SORRY"]


def test_an_unchanged_rebuild_asks_again_only_if_a_chunk_was_unanswered(project, judge, run):
    run([chat(), three_chunks(last="SORRY")])
    judge.script = lambda text: 0.1
    assert project.build().manifest.n_documents == 2
    assert project.build().was_up_to_date


def test_one_positive_chunk_excludes_a_partly_judged_document(project, run):
    assert run([chat(), three_chunks("P=0.9", "SORRY")]) == ["selected", "screened_out"]
    assert project.exported("vea_excluded")[0]["vea_chunks_unjudged"] == 1


def test_verdicts_outlive_the_workspace_and_serve_any_threshold(project, judge, run):
    rows = routed("P=0.3", "P=0.7", "")
    assert run(rows) == ["selected", "screened_out", "selected"]
    first = project.files()
    shutil.rmtree(project.work)
    judge.requests.clear()
    for threshold, n_selected in [(0.8, 3), (0.2, 1), (0.5, 2)]:
        assert run(rows, screens={"vea": {"threshold": threshold}}).count("selected") == n_selected
    assert judge.requests == []
    assert project.files() == first


def test_another_rubric_model_or_mode_is_asked_afresh(judge, run):
    rows = routed("")
    run(rows)
    run(rows, screens={"vea": {"rubric": "Something else."}})
    assert len(judge.asked) == 1
    run(rows, judge_options={"request_options": {"seed": 1, "top_p": 1}})
    assert len(judge.asked) == 1
    run(rows, judge_options={"request_options": {"top_p": 1, "seed": 1}})
    assert len(judge.asked) == 0
    for path in ("/large/final", "/small/final"):
        judge.models[0]["root"] = path
        run(rows)
        assert len(judge.asked) == 1
    judge.models[0]["meta"] = {"size": 7}
    run(rows)
    assert len(judge.asked) == 1
    run(rows, judge_options={"reason_first": True})
    assert len(judge.asked) == 1


@pytest.mark.parametrize("count", [2, 400])
def test_a_judge_that_mostly_fails_stops_the_build(project, judge, count):
    project.write([chat(), *routed(*["SORRY"] * count)])
    message = project.recipe(screens=["vea"]).refusal(judge=judge.url)
    assert "unanswered" in message and "'sorry'" in message
    assert len(judge.asked) < 300
    assert not project.out.exists()


def test_a_judge_that_thinks_past_its_allowance_gives_no_verdict(project, judge):
    judge.script = lambda text: completion("0", finish_reason="length")
    project.write([chat(), *routed("")])
    assert "max_output_tokens (512)" in project.recipe(screens=["vea"]).refusal(judge=judge.url)
    assert len(project.stored_verdicts()) == len(CALIBRATION)


@pytest.mark.parametrize(("answer", "scores"), [(0.1, "found 0 of 10"), (0.9, "cleared 0 of 10")])
def test_a_judge_that_always_says_the_same_is_refused(project, judge, answer, scores):
    judge.respond = lambda request: verdict(answer)
    project.write([chat(), *routed("")])
    assert scores in project.recipe(screens=["vea"]).refusal(judge=judge.url)
    del judge.respond  # repaired
    assert project.build(judge=judge.url).manifest.n_documents == 2
    assert all(len(request["messages"][-1]["content"]) > 900 for request in judge.requests[:20])


def test_a_judge_that_breaks_late_stops_the_build_whatever_is_stored(project, judge, run):
    run(routed(*[""] * 60))
    judge.script = lambda text: (404, {}, {})
    project.write(routed(*[""] * 62))
    assert "even a plain sentence unanswered: HTTP 404" in project.refusal()


def test_scores_keep_to_their_rows_when_the_fast_counter_is_set_aside(project, judge, monkeypatch):
    monkeypatch.setattr(spot_check, "_counts_agree", lambda sample: False)
    monkeypatch.setattr(building, "BATCH_SIZES", BatchSizes(measure_bytes=100))
    scores = [n / 20 for n in range(1, 13)]
    project.write(routed(*(f"P={score}" for score in scores)))
    # In the rebuild, the stored parts come in another order than they were made.
    for where in ("vea_score > 0", "vea_score < 1"):
        project.recipe({"where": where}, screens=["vea"], judge=judge.url).build()
        assert project.column("round(vea_score, 2)") == scores


def test_a_users_screen_scores_rows_for_where_and_order_by(project, judge, run):
    rows = [chat(answer=text) for text in ["P=0.6", "P=0.2", "P=0.9", "SORRY", "P=0.7"]]
    source = {"where": "quality_score > 0.5", "order_by": "quality_score desc", "budget": 1}
    outcomes = run(rows, source, screens={"quality": QUALITY})
    assert outcomes == ["over_budget", "filtered", "selected", "over_budget", "over_budget"]
    assert project.column("round(quality_score, 2)") == [0.6, 0.2, 0.9, None, 0.7]
    assert "Prompt:\nWhat is 2 + 2?\n\nReasoning:\nAdd them.\n\nAnswer:\nP=0.9" in judge.asked
    source = {"where": "coalesce(quality_score, 1) > 0.5"}
    assert run(rows, source, screens={"quality": QUALITY})[3] == "unjudged"


def test_a_screen_that_a_child_adds_joins_those_of_its_parent(project, judge, run):
    rude = {"rubric": "Rude?", "threshold": 0.5, "fields": "answer", "router": ["笨蛋", "fool"]}
    rows = [
        chat(answer="你这个笨蛋 P=0.9"),
        chat(answer="P=0.9"),
        chat("A?", "A trick P=0.9", "Fool"),
    ]
    outcomes = run(rows, screens={"rude": rude}, extends="light")
    assert outcomes == ["screened_out", "selected", "screened_out"]
    assert sorted(judge.asked) == ["A trick P=0.9", "你这个笨蛋 P=0.9"]
    assert project.exported("rude_excluded")[0]["rude_regex_pattern"] == "笨蛋"
    assert project.column("rude_score")[1] == 0
    totals = [screen.total for screen in project.build().manifest.screens]
    assert [(n.n_examined, n.n_routed, n.n_excluded) for n in totals] == [(3, 1, 1), (2, 1, 1)]


@pytest.mark.parametrize(
    ("screens", "cause"),
    [
        ({"q": {"rubric": "Good?"}}, '"threshold" is missing'),
        ({"vea": {"threshold": None}}, "is blank"),
        ({"q": QUALITY}, "has no router"),
        ({"q": QUALITY | {"router": "a|"}}, "matches the empty text"),
        ({"q": QUALITY | {"router": "(?<=a)b"}}, "no RE2 pattern"),
        ({"vea": {"treshold": 1}}, 'Did you mean "threshold"?'),
        (["vae"], "Built in: vea."),
        ({"Q'": QUALITY}, "column names"),
    ],
)
def test_a_mistake_in_a_screen_is_named(project, screens, cause):
    project.write(numbered(1))
    assert cause in project.recipe(screens=screens).refusal()


def test_a_foreign_or_newer_store_is_refused_and_left_alone(project, judge, run):
    run(routed(""))
    with duckdb.connect(project.folder / "verdicts.duckdb") as store:
        store.execute("update curate_format set version = 99")
    assert "a newer curate" in project.refusal(work="other")
    assert "cannot be used as the verdict store" in project.refusal(verdicts="data.jsonl")
    assert json.loads((project.folder / "data.jsonl").read_text())


@given(st.lists(st.sampled_from([" ", "\n", "x", "long" * 9]), max_size=200), st.integers(0, 50))
def test_any_run_as_long_as_the_overlap_lies_whole_in_a_chunk(pieces, overlap):
    text = "".join(f"{piece}{at}" for at, piece in enumerate(pieces))
    screen = Screen(rubric="?", threshold=0.5, chunk_chars=100, overlap_chars=overlap)
    [chunks] = chunks_of([text], screen)
    assert all(len(chunk) <= 100 for chunk in chunks)
    for start in range(len(text)):
        assert any(text[start : start + max(1, overlap)] in chunk for chunk in chunks)


def test_reading_hits_gives_the_sentence_of_each():
    screen = Screen(rubric="?", threshold=0.5, router=[r"\bexam\b"], read="hits")
    text = "An example 🙂\x00. This exam is an exam! Fine.\nOne more exam"
    assert chunks_of([text, "None."], screen) == [
        ["This exam is an exam!", "One more exam"],
        ["None."],
    ]


@pytest.mark.parametrize(
    "marker",
    [
        "<|im_end|>",
        "<｜User｜>",
        "</s>",
        "<start_of_turn>",
        "[/INST]",
        "</text>",
        "<think>",
        "[e~[",
    ],
)
def test_no_marker_in_a_chunk_reaches_the_judge(marker):
    text = f"if a < b[i] {marker} then"
    assert marker not in defused(text) and "a < b[i]" in defused(text)
    assert verbatim(defused(text)[3:], text) == text[3:]
    assert verbatim("never said", text) is None


def test_a_hit_on_blank_space_leaves_the_text_to_be_read():
    screen = Screen(rubric="?", threshold=0.5, router=[" {3}"], read="hits")
    assert chunks_of(["One.\n   \nTwo."], screen) == [["One.\n   \nTwo."]]


def test_a_pattern_given_to_a_built_in_screen_joins_its_own(project):
    rows = [chat(), chat(reasoning="A zebra."), *routed("")]
    outcomes = project.run(rows, screens={"vea": {"router": ["zebra"]}})
    assert outcomes == ["selected", "unjudged", "unjudged"]
