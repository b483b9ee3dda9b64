"""Secrets and personal data go. Code stays, byte for byte."""

import base64
import gzip
import json
import random
import re
import sysconfig
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.secrets import ALNUM, PLACES, is_gone, secret_makers

from curate.redaction.policy import Policy
from curate.redaction.redactor import Redactor


def redact(*texts, level="strict", remove=(), keep=()):
    found = [each.text for each in Redactor(Policy.of(level, remove, keep)).redact(texts)]
    return found if len(found) > 1 else found[0]


def test_base64_goes_although_it_happens_to_hold_syllables():
    secret = "QSmgx/mdDIHEXZ7NA" + "+xhf6jxncUOWyBKOlaoZYIK"
    assert is_gone(secret, redact(f"GET https://example.com/items?value={secret}&page=2"))


@pytest.mark.parametrize(
    "alphabet, most_left",
    [(ALNUM, 2), (ALNUM + "-_", 3), (ALNUM[:52], 20), (ALNUM[:26] + ALNUM[52:], 20)],
)
def test_unnamed_random_tokens_go(alphabet, most_left):
    draw = random.Random(3)
    tokens = ["".join(draw.choices(alphabet, k=draw.randint(32, 40))) for _ in range(3000)]
    left = set(tokens) & set(redact(" and\n".join(tokens)).split())
    assert len(left) <= most_left, left


def test_a_random_token_goes_although_it_has_vowels():
    assert redact("see vnWiqzIIGXBh6EbzpOntxpyYWzukWK94") == "see [SECRET_1]"


def test_planted_secrets_go_from_every_place():
    makers = secret_makers(random.Random(5))
    planted = [
        (secret := make(), place(name, secret))
        for name, make in makers.values()
        for place in PLACES.values()
        for _ in range(8)
    ]
    leaks = [text for secret, text in planted if not is_gone(secret, redact(text))]
    assert len(makers) >= 25
    assert len(leaks) <= len(planted) * 0.005, leaks


def test_personal_data_in_public_sentences(shared):
    rows = json.loads(
        gzip.decompress((shared / "data/pii/presidio-first-half.json.gz").read_bytes())
    )
    seen, left = Counter(), Counter()
    for row in rows:
        text = redact(row["full_text"], level="standard")
        for span in row["spans"]:
            seen[span["entity_type"]] += 1
            left[span["entity_type"]] += span["entity_value"] in text
    for kind in ("EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "IP_ADDRESS"):
        assert seen[kind] and not left[kind], kind
    assert left["PHONE_NUMBER"] <= 0.2 * seen["PHONE_NUMBER"]


def test_the_standard_library_survives():
    """Its own tests are left out: they are full of made-up passwords, keys and addresses."""
    root = Path(sysconfig.get_path("stdlib"))
    skipped = {"site-packages", "test", "tests", "idle_test"}
    n_lines, changed = 0, []
    for path in (p for p in root.rglob("*.py") if skipped.isdisjoint(p.relative_to(root).parts)):
        source = path.read_text(errors="replace")
        lines = zip(source.split("\n"), redact(source).split("\n"), strict=True)
        changed += [
            new for old, new in lines if old != new and not re.search(r"\[(EMAIL|COMPANY)_", new)
        ]
        n_lines += source.count("\n")
    assert n_lines > 200_000
    assert len(changed) < n_lines / 10_000, changed


@pytest.mark.parametrize(
    "text",
    [
        "@dataclass\nclass User:\n\tuser_id: int\r\n    password: str\n    token: Optional[str] "
        "= None\n\n",
        "3|@my_decorator\n+@app.route('/home/index.html')\n * @returns {string} it\nUse @cached "
        "here\n@cached\n",
        "npm install @types/node @scope/pkg@1.2.3 && git clone git@github.com:org/repo.git",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 550e8400-e29b-41d4-a716-446655440000",
        "v1.2-14-g9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        '"integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/'
        'SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="',
        "golang.org/x/text v0.3.0 h1:g61tztE5qeGQ89tm6NTjjM9VPIm088od1l6aSorWRWg=",
        "opencv-python 4.10.0.84, torch==2.1.0.100, nvidia-curand-cu12==10.3.2.106, "
        "Chrome/120.0.0.0",
        "http://127.0.0.1:8000, 0.0.0.0, [::1], localhost, 10.0.0.0/8 and 255.255.255.0",
        "/usr/bin/env /etc/hosts /var/log/syslog ./src/home/page.tsx /api/users/42 /home/user/app",
        "2**52 = 4503599627370496, 1234567 + 7654321 = 8888888, 3.14159265358979, 1 000 000 000",
        "2027-01-02 08:15:30, 1767312000000 ms, 100-200-3000, scores = q@k.transpose(1, 2)",
        "password = get_password()\nself.token = token\nlogin(password=password, "
        "api_key=settings.api_key)",
        'api_key = os.environ["OPENAI_API_KEY"]\nTOKEN=${GITHUB_TOKEN}',
        'key: "YOUR_API_KEY"\nmax_tokens=4096',
        "from huggingface_hub import hf_hub_download  # sk-learn-tutorial, Bearer token, Bearer "
        "$TOKEN",
        "AbstractSingletonProxyFactoryBean2 getElementsByTagNameNS XMLHttpRequestUpload "
        "_ZN4core3fmt9Formatter",
        "ZSTD_CCtx_setPledgedSrcSize Qwen3OmniMoeTalkerTextMLP llava-hf/LLaVA-NeXT-Video-7B-hf",
        f"{ALNUM} {ALNUM[:26]}0123456789 0123456789abcdefABCDEF MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ",
        'router.push("/home/news"); import a from "@/home/ui/a"; GET /Users/search?q=1',
        'password = input("Password: ")\n{"password": "CharField"}\nSET password = :password,',
        "Hash the password with Argon2id or OAuth2PasswordBearer; this@Main.finish()",
        "The password is required. Set the password to continue. "
        "postgres://user:${PASSWORD}@db/app",
    ],
)
def test_code_survives(text):
    assert redact(text) == text
    assert redact(encoded := json.dumps({"content": text})) == encoded


@pytest.mark.parametrize(
    "text, expected",
    [
        ("/home/zinnia/a.py and /Users/Ann/b", "/home/[USER_1]/a.py and /Users/[USER_2]/b"),
        (r"C:\Users\tom\new and c:/users/Tom/x", r"C:\Users\[USER_1]\new and c:/users/[USER_1]/x"),
        (json.dumps(r"C:\Users\nina\tmp" + "\nnina"), r'"C:\\Users\\[USER_1]\\tmp\n[USER_1]"'),
        ("~/.hermes/profiles/quill/x", "~/[AGENT_HOME_1]/profiles/[USER_1]/x"),
        ("a@b.org, c@d.org, A@B.org", "[EMAIL_1], [EMAIL_2], [EMAIL_1]"),
        ("?to=ann%40b.org \x1b[32mann@b.org\x1b[0m", "?to=[EMAIL_1] \x1b[32m[EMAIL_1]\x1b[0m"),
        ("postgres://app:p@ss/w0rd@db.internal/x", "postgres://app:[PASSWORD_1]@db.internal/x"),
        (
            "DB_PASSWORD=swordfish\n  password: letmein",
            "DB_PASSWORD=[PASSWORD_1]\n  password: [PASSWORD_2]",
        ),
        (
            '{"password": "a\\"b c9", "card": 4111111111111111}',
            '{"password": "[PASSWORD_1]", "card": "[CARD_1]"}',
        ),
        (
            "mysql -uroot -pHunter22 x; curl -u me:pw123 y",
            "mysql -uroot -p[PASSWORD_1] x; curl -u me:[PASSWORD_2] y",
        ),
        ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [SECRET_1]"),
        (
            "ssh 8.8.4.4, 192.168.1.20:22, 10.0.0.5",
            "ssh [IP_ADDRESS_1], [IP_ADDRESS_2]:22, [IP_ADDRESS_3]",
        ),
        ("(415) 555-0132 or +44 20 7946 0958.", "[PHONE_1] or [PHONE_2]."),
        ("Ask @jane_doe at Blue Heron Labs, Inc. now", "Ask @[HANDLE_1] at [COMPANY_1]. now"),
        ("[EMAIL_1] is not x@y.org", "[EMAIL_1] is not [EMAIL_2]"),
    ],
)
def test_placeholders_are_typed_and_keep_the_shape(text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "form",
    [
        'os.environ.get("DB_PASSWORD", "{}")',
        "POSTGRES_PASSWORD: ${{DB_PASSWORD:-{}}}",
        'const DB_PASSWORD: &str = "{}";',
        'ds.setPassword("{}");',
        'requests.get(url, auth=("bob", "{}"))',
        'dsn := "app:{}@tcp(db:3306)/shop"',
        "echo '{}' | sudo -S apt update",
        "$ echo $DB_PASSWORD\n{}",
        "user%5Bpassword%5D={}&commit=Login",
        "\x1b[31m\x1b[KPASSWORD\x1b[m\x1b[K={}",
        '{{"password":\n "{}"}}',
        "密码：{}",
    ],
)
def test_a_password_goes_in_many_syntaxes(form):
    assert redact(form.format("Butosoku08")) == form.format("[PASSWORD_1]")


@pytest.mark.parametrize(
    "form",
    [
        "db:\n  password: {}\n",
        "[client]\npassword = {}\n",
        "my password is {}.",
        "mail {}@b.org(work)",
    ],
)
@pytest.mark.parametrize("word", ["niporane", "Sunshine"])
def test_a_plain_word_goes_where_no_program_would_have_it(form, word):
    text = form.format(word)
    assert word not in "".join(redact(text, json.dumps({"output": text, "exit_code": 0})))


@pytest.mark.parametrize(
    "piece", ["x_ab", "A-", "eyJabcdefgh-", "hi @ab1 ", "password=", "a@", "1 ", "/home/", "\\"]
)
def test_long_repeats_do_not_stall_the_rules(piece):
    assert redact(f"Bearer {piece * 40_000}1/ x Inc\nann@b.org").endswith("[EMAIL_1]")


def test_a_private_key_goes_whole_cut_or_numbered():
    draw = random.Random(1)
    lines = ["".join(draw.choices(ALNUM + "+/", k=64)) for _ in range(6)]
    key = "\n".join(
        ["-----BEGIN " + "PRIVATE KEY-----", *lines, "AbC==", "-----END " + "PRIVATE KEY-----"]
    )
    numbered = "\n".join(f"{n}|{line}" for n, line in enumerate(key.split("\n")))
    in_code = "\n".join(f'    "{line}\\n"' for line in key.split("\n"))
    forms = [key, key[:287], key[93:], numbered, in_code, in_code[100:]]
    encoded = base64.b64encode(key.encode()).decode()
    assert is_gone(encoded, redact(f"client-key-data: {encoded}"))
    for text in (*forms, *map(json.dumps, forms), json.dumps(key.split("\n"), indent=2)):
        assert all(is_gone(line, redact(text)) for line in lines)
    assert redact(key).split("\n")[1:] == ["[PRIVATE_KEY_1]", key.split("\n")[-1]]


def test_what_is_found_once_goes_everywhere():
    before, _, code = redact(
        "tulipbed, by Zinnia on zinnias-laptop",
        "PASSWORD=tulipbed in /home/zinnia, /home/max",
        "max(1, 2)",
    )
    assert (before, code) == ("[PASSWORD_1], by [USER_1] on [USER_1]s-laptop", "max(1, 2)")


def test_a_user_name_goes_everywhere_although_it_was_first_seen_as_a_handle():
    assert "zinnia" not in redact("Thanks @zinnia, see /home/zinnia/a on zinnias-laptop. zinnia")


def test_strict_adds_handles_and_companies():
    text = "Thanks @jane_doe of Acme GmbH"
    assert (redact(text, level="standard"), redact(text)) == (
        text,
        "Thanks @[HANDLE_1] of [COMPANY_1]",
    )


def test_words_to_remove_and_to_keep():
    text = "project BLUEBIRD, bluebirds, help@acme.org, ann@acme.org, Ünal and ÜNAL"
    expected = "project [WORD_1], bluebirds, help@acme.org, [EMAIL_1], [WORD_2] and [WORD_2]"
    assert redact(text, remove=["Bluebird", "ünal"], keep=["help@acme.org"]) == expected


def test_a_user_name_goes_where_its_first_letter_reads_as_an_escape():
    text = r"In /home/tom, whoami gives desk\tom. Rows end in \tomega."
    expected = r"In /home/[USER_1], whoami gives desk[USER_1]. Rows end in \tomega."
    assert redact(text, json.dumps(text)) == [expected, json.dumps(expected)]


def test_a_windows_user_goes_in_any_case_and_without_the_domain():
    text = redact(r"C:\Users\zinnia.CORP\a is CORP\zinnia's. C:\Users\tom\b is DESK\TOM's.")
    assert "zinnia" not in text
    assert "tom" not in text.lower()


@pytest.mark.parametrize(
    "shown", ["SUDO_USER={}", "USERNAME={}", r"It is desktop-4k2mf9a\{}.", r"AzureAD\{} logs in"]
)
def test_a_user_goes_without_a_home_folder_to_show_the_name(shown):
    text, expected = shown.format("zinnia"), shown.format("[USER_1]")
    assert redact(text, json.dumps(text)) == [expected, json.dumps(expected)]


def test_a_folder_is_not_taken_for_a_windows_domain():
    text = r"Run desktop-install\setup.exe, then src\AzureAD\client."
    assert redact(text) == text


def test_a_line_break_in_json_is_not_taken_for_a_user_name():
    trace = json.dumps({"error": "boom\nat main"})
    assert redact("See /home/nat/a.js", trace) == ["See /home/[USER_1]/a.js", trace]


@pytest.mark.parametrize("word", [r"CORP\tom", "C%2B%2B_plan"])
def test_a_word_that_seems_to_hold_an_escape_goes(word):
    text = f"See {word} now"
    assert redact(text, json.dumps(text), remove=[word]) == [
        "See [WORD_1] now",
        '"See [WORD_1] now"',
    ]


PIECES = st.sampled_from(
    [
        *'"\\\n\t :=,{}é',
        "ann@b.org",
        "password",
        "/home/",
        "zinnia",
        "C:\\Users\\",
        "4111111111111111",
        "Hunter2!x",
        "phone",
    ]
)
TEXTS = st.lists(PIECES, max_size=8).map("".join)
VALUES = st.recursive(
    TEXTS | st.just(4111111111111111),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(TEXTS, inner, max_size=3)
        | inner.map(json.dumps)
    ),
    max_leaves=8,
)


@settings(max_examples=1500)
@given(st.dictionaries(TEXTS, VALUES, max_size=3), st.booleans())
def test_json_stays_valid(value, is_ascii):
    assert type(json.loads(redact(json.dumps(value, ensure_ascii=is_ascii)))) is dict


def test_nested_json_stays_valid_at_every_depth():
    inner = {"path": "C:\\Users\\nina\\x", "note": "a\nnina@b.org", "phone": 4155550132, "n": 0.30}
    text = json.dumps({"output": json.dumps({"body": json.dumps(inner, indent=1)})})
    assert json.loads(json.loads(json.loads(redact(text))["output"])["body"]) == {
        "path": "C:\\Users\\[USER_1]\\x",
        "note": "a\n[EMAIL_1]",
        "phone": "[PHONE_1]",
        "n": 0.3,
    }
