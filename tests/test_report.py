import math
import random
import re
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from support.project import read_config
from support.rows import assistant, chat, numbered, routed, row, tool_chat, user

from curate.api import building
from curate.report.packing import first_fit_decreasing
from curate.runtime.session import BatchSizes

MARKUP = '</div><script>document.title = "ran"</script><img src="missing.png">'
# The height of each bin of a path, as the browser fills it.
HEIGHTS = """path => Array.from({length: path.ownerSVGElement.viewBox.baseVal.width}, (_, bin) => {
    let steps = 0
    while (path.isPointInFill({x: bin + 0.5, y: 99.95 - steps / 10})) steps++
    return steps / 10
})"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, project):
    """Opens the report alone, on a phone. It may ask for nothing, log nothing and not overflow."""
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error))

    def open_it():
        url = shutil.copyfile(project.out / "report.html", project.folder / "sent.html").as_uri()
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert events == [url]
        return page

    yield open_it
    page.close()


def table(page, selector):
    """Its rows by their first cell, without the cells that hold a drawing or nothing."""
    rows = page.locator(f"{selector} tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )
    return {name: list(filter(None, cells)) for name, *cells in rows}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def first_fit(lengths, capacity):
    rooms = []
    for length in sorted(lengths, reverse=True):
        at = next((at for at, room in enumerate(rooms) if room >= length), len(rooms))
        rooms[at : at + 1] = [(rooms[at] if rooms[at:] else capacity) - length]
    return len(rooms)


def test_users_text_stays_text(project, open_report, judge):
    explain = judge.respond
    judge.script = lambda text: 0.9
    judge.respond = lambda request: marked(explain(request))

    def marked(response):
        message = response[1]["choices"][0]["message"]
        message["content"] = message["content"].replace("It says so.", "<script>1</script>")
        return response

    rows = [chat(MARKUP, MARKUP, MARKUP), tool_chat({"city": "<script>"}, output=MARKUP)]
    rows += [chat("Long?", "x" * 5000), chat(reasoning="<script>A trick? Yes.")]
    prompts = {"prompts": [MARKUP], "none_share": 0}
    source = {"order_by": "source = '<script>'"}
    project.run(
        rows, source, description=MARKUP, system_prompts=prompts, screens=["vea"], judge=judge.url
    )
    page = open_report()
    assert page.locator("script, img").count() == 0
    assert page.title().startswith("mix")
    for place in (".lead", ".said", ".reasoning", ".code"):
        assert MARKUP in texts(page, place)
    assert f"“{MARKUP}”" in table(page, "#prompts")
    assert re.fullmatch(r'look_up\({"city": ?"<script>"}\)', *texts(page, ".call"))
    assert texts(page, "blockquote") == ["<script>A trick? Yes"]
    assert "<script>1</script>" in texts(page, ".quotes p")
    assert "x" * 700 + "… 4,300 more characters" in texts(page, ".reasoning")


def test_the_tables_are_those_of_the_shards(project, open_report):
    project.write([*numbered(40), *numbered(2), chat("ChatGPT?", "."), chat(answer="")])
    project.write(numbered(5, start=50), "few.jsonl")
    sources = {
        "a": {"path": "data.jsonl", "budget": 1500},
        "b": {"path": "few.jsonl", "budget": "12 rows", "max_copies": 3},
    }
    built = project.recipe(
        sources=sources,
        rules={"max_tokens": 400, "forbidden_names": ["ChatGPT"]},
        system_prompts={"prompts": ["Be brief."], "none_share": 0.5},
        splits={"test": 0.3},
    ).build()
    page, mix = open_report(), read_config(built.out)

    def total(rows, column="n_tokens"):
        return sum(each[column] for each in rows)

    for name, budget in (("a", "1,500"), ("b", "12 rows")):
        rows = read_config(built.out, name)
        shares = (total(rows) / total(mix), total(rows, "n_trained_tokens") / total(rows))
        expected = [f"{total(rows):,}", *(f"{share:.1%}" for share in shares), str(len(rows))]
        assert table(page, "#composition")[name] == [*expected, budget]

    taken = len(read_config(built.out, "a"))
    assert [(name, count) for name, [count] in table(page, "#source-a").items()] == [
        ("Read", "44"),
        ("no_answer", "−1"),
        ("duplicate", "−2"),
        ("Pool", "41"),
        ("over_budget", f"−{40 - taken}"),
        ("Reached", str(taken + 1)),
        ("identity", "−1"),
        ("Selected", str(taken)),
    ]

    prompts = Counter(each["system_prompt_id"] for each in mix if not each["copy_index"])
    for label, n in (("None", prompts[-1]), ("“Be brief.”", prompts[0])):
        assert table(page, "#prompts")[label] == [str(n), f"{n / prompts.total():.1%}"]

    train = mix[-built.manifest.rows_by_split("default")["train"] :]
    assert len(train) < len(mix)
    n_sequences = first_fit([each["n_tokens"] for each in train], 400)
    filled = f"{total(train) / n_sequences / 400:.1%}"
    assert table(page, "#packing")["Packed"] == [str(n_sequences), filled]
    assert set(texts(page, ".sample summary code")) < {each["doc_id"][:12] for each in train}
    assert set(texts(page, ".sample h3")) == {"a", "b"}


def test_the_histograms_are_those_of_the_pool(project, open_report):
    draws = random.Random(1)
    rows = [chat(f"{n}?", "on " * int(draws.lognormvariate(4, 1))) for n in range(150)]
    project.run([*rows, chat(reasoning=None)], {"budget": "60 rows"})
    pool = project.query("select cot_chars_max, n_tokens, n_chars, outcome from documents")
    selected = [each for each in pool if each[3] == "selected"]
    rate = sum(each[1] for each in selected) / sum(each[2] for each in selected)
    reasoning, tokens = open_report().locator("#source-a figure").all()

    def check(figure, layers):
        ticks = figure.locator(".chart > svg[x]:not(.cut)").all()
        [x] = [tick.get_attribute("x") for tick in ticks if tick.text_content() == "100"]
        drawn = {name: figure.locator(f"path.{name}").evaluate(HEIGHTS) for name in layers}
        n_bins = len(drawn["selected"])

        def place(length):
            return round(float(x[:-1]) / 100 * n_bins) + 10 * math.log10(length) - 20

        counts = {
            name: Counter(length and math.floor(place(length)) for length in lengths)
            for name, lengths in layers.items()
        }
        peak = max(max(each.values()) for each in counts.values())
        assert f"tallest bar {peak}" in figure.text_content()
        for name, each in counts.items():
            expected = [100 * each[at] / peak for at in range(n_bins)]
            assert drawn[name] == pytest.approx(expected, abs=0.2)
        return lambda length: 100 * place(length) / n_bins

    place = check(reasoning, {"selected": [e[0] for e in selected], "rest": [e[0] for e in pool]})
    cut, line = max(each[0] for each in selected), reasoning.locator(".cut")
    assert line.text_content() == f"cut at {cut}"
    assert float(line.get_attribute("x")[:-1]) == pytest.approx(place(cut), abs=0.1)
    estimates = [n_tokens or math.ceil(n_chars * rate) for _, n_tokens, n_chars, _ in pool]
    check(tokens, {"selected": [each[1] for each in selected], "estimated": estimates})
    assert "partly estimated" in tokens.text_content()
    assert tokens.locator(".cut").count() == 0


def test_a_cut_is_marked_only_on_the_axis_that_has_one(project, open_report):
    orders = {"down": "cot_chars_max desc", "counted": "n_tokens", "drawn": "draw, cot_chars_max"}
    sources = {}
    for at, (name, order) in enumerate(orders.items()):
        project.write(numbered(20, start=20 * at), f"{name}.jsonl")
        sources[name] = {"path": f"{name}.jsonl", "budget": "8 rows", "order_by": order}
    project.recipe(sources=sources).build()
    page = open_report()
    shortest = min(each["cot_chars_max"] for each in project.exported("down"))
    longest = max(each["n_tokens"] for each in project.exported("counted"))
    assert texts(page, ".cut") == [f"cut at {shortest}", f"cut at {longest}"]
    assert page.locator("#source-down figure:first-of-type .cut").count() == 1
    assert page.locator("#source-counted figure:last-of-type .cut").count() == 1
    assert page.locator("#source-counted .estimated").count() == 0
    assert "no single point" in page.text_content("#source-drawn summary")


def test_of_dropped_text_it_holds_only_quotes_of_excluded_documents(project, open_report, judge):
    rows = routed("P=0.9 one", "P=0.7 two", "P=0.2 fine", "SORRY private")
    rows += [chat("ChatGPT private?", "A trick? P=0.9 private"), tool_chat({}, name="private")]
    rows += [b"private", chat("private?", "A trick? P=0.9 private" + "." * 99), chat("?", "." * 50)]
    rules = {"forbidden_names": ["ChatGPT"], "max_unreadable_share": 0.5}
    project.run(rows, {"budget": "2 rows"}, screens=["vea"], judge=judge.url, rules=rules)
    page = open_report()
    assert "private" not in page.content()
    quotes = [q for each in project.exported("vea_excluded") for q in each["vea_judge_quotes"]]
    assert sorted(texts(page, "blockquote")) == sorted(quotes)
    assert len(quotes) == 2
    assert table(page, "#screen-vea")["a"] == ["5", "4", "80.0%", "1", "2", "1"]
    for layer, bins in (("confirmed", 2), ("rest", 3)):
        heights = page.locator(f"#screen-vea path.{layer}").evaluate(HEIGHTS)
        scores = sorted((e["vea_score"] for e in project.exported("vea_judge")), reverse=True)
        assert {at for at, h in enumerate(heights) if h} == {int(s * 20) for s in scores[:bins]}


def test_it_copes_without_reasoning_trained_tokens_a_judge_or_rows(project, open_report):
    template = project.folder / "plain.jinja"
    template.write_text("{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}")
    project.write([row(*[user(), assistant(reasoning=None)] * 10)])
    project.write(routed("Withheld."), "routed.jsonl")
    sources = {
        "a": {"path": "data.jsonl", "budget": "all"},
        "empty": {"path": "data.jsonl", "budget": 100, "where": "false"},
        "withheld_" + "x" * 40: {"path": "routed.jsonl", "budget": 100},
    }
    project.recipe(sources=sources, chat_template=str(template), screens=["vea"], judge="none")
    project.build(allow_short=True)
    page = open_report()
    assert table(page, "#composition")["empty"] == ["0", "0.0%", "n/a", "0", "100"]
    assert table(page, "#composition")["All"][2] == "n/a"
    assert texts(page, "#source-a .blank") == ["No reasoning in the pool"]
    assert "Nothing was selected" in page.text_content("#source-empty")
    assert page.locator("[id^=source-withheld] path.estimated").count() == 1
    assert "There was no judge" in page.text_content("#screen-vea")
    assert texts(page, ".sample .more") == ["… 12 more messages"]


def test_it_copes_without_a_train_split(project, open_report):
    project.run([chat()], splits={"test": 0.999})
    page = open_report()
    assert table(page, "#packing")["Packed"] == ["0", "n/a"]
    assert page.locator(".sample").count() == 0


def test_its_bytes_do_not_depend_on_workers_batches_or_earlier_builds(project, judge, monkeypatch):
    project.write([*routed(*(f"P=0.{n}" for n in range(10))), *numbered(60, start=100)])
    project.recipe({"budget": 2000}, screens=["vea"], judge=judge.url).build(workers=1)
    first = (project.out / "report.html").read_bytes()
    monkeypatch.setattr(building, "BATCH_SIZES", BatchSizes(500, 500, 500, 0.9, 0))
    for scale, workers in ((3, 1), (1, 2)):
        project.build(work=project.folder / "other", scale=scale, workers=workers)
    assert (project.out / "report.html").read_bytes() == first


@given(st.lists(st.integers(1, 12) | st.integers(1, 50), max_size=80))
def test_packing_by_lengths_is_first_fit_decreasing(lengths):
    assert first_fit_decreasing(Counter(lengths), 50) == first_fit(lengths, 50)
