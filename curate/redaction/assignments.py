"""Secrets that follow a telling name: `password = "..."`, `API_KEY=...`, `"token": "..."`.

The work is in telling them from programs, in which such names get types, variables and calls.
"""

import re
from collections.abc import Callable

from curate.redaction.rule import Match, Rule, after, before, words

_PASSWORD = "pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pass|pw|pin)"
_SECRET = (
    "secret|token|mnemonic|credentials?|(?<![a-z])(?:auth|sig|pat|psk)|signature|sess(?:ion_?)?id|"
    "(?:api|access|account|app|auth|client|consumer|encryption|license|master|private|secret|"
    "service|signing|subscription)[_ -]?key(?:_id|_base)?"
)
_TRIGGER = (
    r"(?i)(?:pass|pwd|pw|pin|secret|token|mnemonic|credential|auth|sig|pat|psk|sess|key)"
    r"""(?:word|wd|phrase|code|s|nature|ion_?id|id|_id|_base)?_?\d?["'`\]*]{0,3}[ \t]*[:=]"""
)
NAME = rf"(?P<name>(?i:(?P<password>{_PASSWORD})|{_SECRET})|(?<!PUBLIC)_KEY|(?<=[?&])key)(?:_?\d)?"
_SIGN = (
    r"""["'`\]*]{0,3}[ \t]*+"""
    r"(?P<sign>(?:: ?[\w\[\]|.& ]{1,30} )?(?::=|=>|={1,3})|:-?)\**[ \t]*+"
)
# A quote closes only where a value can end, as the view shows an escaped one bare.
_QUOTED = (
    r"""(?:\[|\s{1,40}(?=["'][^"'\n]+["'](?!\s*:)))?[bru]?(?P<quote>["'`])"""
    r"""(?P<it>[^\n\0"'`),;\]}][^\n\0]{1,300}?)(?P=quote)(?![\w!#$%&*@^])"""
)
# A bare value ends before the punctuation of the sentence, call or query that it stands in.
# A run of it is looked through once, from its start.
_CLOSING = r"""[.,;:)\]}]++(?:[\s"'`\0]|$)"""
_BARE = (
    rf"""(?!{_CLOSING})(?P<it>[^\s"'`\0,;:&<>(){{}}\[\]\\=|]"""
    rf"""(?:(?![&;,]\w+=|(?<![.,;:)\]}}]){_CLOSING})[^\s"'`\0<>\\]){{2,}}+)"""
)
_STAND_IN = re.compile(
    rb"(?i)\$[{(]|\$[a-z_]+$|%[s(]|%\w+%$|\{|<[^>]*>$|\[[^\]]*\]|\.\.\.|(.)\1*$"
    rb"|your[a-z_ -]*$|~?\.?/[\w.-]+/[\w./-]+$|[~^]?\d+\.\d+\.\d+$"
    rb"|.{0,200}(?:[_-]here$|placeholder|redacted|\*\*\*|xxxx|\{\w*\}|://)"
)
_NO_VALUES = words(
    """none null nil true false undefined str string bytes int bool boolean any text number object
    optional required yes the not and self password passwd pass pwd secret token value unknown
    bytearray varchar include omit read write hidden empty missing invalid incorrect changed
    updated"""
)
_SPEAKS_OF_A_SECRET = re.compile(rb"(?i)(?=[a-z_. :-]*+$).*(?:pass|pwd|secret|token|key|cred).*")
_EXPRESSION = re.compile(
    rb"[*&@!-]{0,2}[A-Za-z_]\w*(?P<member>(?:(?:\??\.|->|::)[a-z_]\w*)+)?(?P<call>[(\[].*)?"
)
_NAME_OR_NUMBER = re.compile(
    rb"[\d.,:_+-]+|0x[0-9a-fA-F]{1,16}|[A-Za-z_.-]++\d{0,2}(?:_[a-z]++)*+"
    rb"|[a-z.-]++:\d++|[A-Z]++\d{0,2}(?:_[A-Z]++)++(?:_\d{1,4})?"
)
_TYPE = re.compile(
    rb"\w*(?:Str|String|Type|Field|Input|Hash|Text|Bytes|Schema|Optional|Option|Buffer)"
)


def is_value(text: bytes) -> bool:
    """Rather than a type, or something that stands in for a value."""
    return text.lower() not in _NO_VALUES and not _STAND_IN.match(text)


def is_credential(text: bytes) -> bool:
    """Rather than a label or a variable's name."""
    return is_value(text) and not _SPEAKS_OF_A_SECRET.fullmatch(text)


def is_keylike(text: bytes) -> bool:
    """Too long and too mixed to be a word or a name."""
    if len(text) < 8 or b" " in text:
        return False
    if text.isalpha():
        return len(text) >= 16 and len(re.findall(rb"[A-Z]+", text)) * 4 >= len(text) - 4
    return bool(re.search(rb"\d", text)) and not _NAME_OR_NUMBER.fullmatch(text)


def _is_setting(match: Match) -> bool:
    """Named as a variable of the environment, and surely not a token of a grammar."""
    name = match["name"]
    return name.isupper() and (bool(match["password"]) or b"SECRET" in name or b"API" in name)


def _is_quoted_password(match: Match) -> bool:
    value = match["it"]
    if len(value) < 4 or not is_value(value) or re.match(rb"\s|[,:;)\]}+.]\s|[,:]\W*$", value):
        return False
    if b" " in value:
        # After a colon, it is more often a label to show.
        is_label = value[:1].isupper() and (match["sign"] == b":" or value[-1:] in b".!?:")
        return not (is_label or value.count(b" ") > 7 or not is_credential(value))
    if _TYPE.fullmatch(value) or re.fullmatch(rb"[A-Z][a-z]+[?:]", value):
        return False
    if _is_setting(match):
        return not (value.isupper() and b"_" in value)
    is_identifier = not is_credential(value) and (b"_" in value or b"." in value)
    return not is_identifier and (len(match["password"]) > 4 or not value.isalpha())


def _is_quoted_secret(match: Match) -> bool:
    value = match["it"]
    if match["name"].lower() == b"mnemonic":
        return value.count(b" ") >= 11
    is_named_outright = re.search(rb"(?i)secret|api|access", match["name"]) or _is_setting(match)
    is_word = len(value) < 10 or b" " in value or value.isupper() or not is_credential(value)
    is_phrase = _is_setting(match) and len(value) > 7 and value.islower() and b" " not in value
    return is_value(value) and bool(
        is_keylike(value) or is_phrase or (is_named_outright and not is_word)
    )


def _is_in_environment(match: Match) -> bool:
    return match["name"].isupper() and match[0].startswith(match["name"] + b"=" + match["it"][:1])


def _is_bare_password(match: Match) -> bool:
    value, sign = match["it"], match["sign"]
    if len(value) < 4 or not is_value(value) or sign.endswith(b"=="):
        return False
    code = _EXPRESSION.fullmatch(value)
    if _is_in_environment(match):
        is_call = code and code["call"] and (code["member"] or not re.search(rb"\d", value))
        return not is_call and not re.fullmatch(rb"[A-Z_]+|/.*", value)
    if not code:
        return not re.match(
            rb"[\w.]+[(\[]|[a-z_.]+[,):]+[a-z_=]*$|[\d.]{1,5}$|[A-Z]\w+-[A-Z][a-zA-Z]+$", value
        )
    if code["call"] or code["member"] or not is_credential(value) or _TYPE.fullmatch(value):
        return False
    if re.search(rb"\d", value) and not re.match(rb"[a-z]+_[a-z]", value):
        return len(value) > 5
    return len(value) > 4 and len(match["password"]) > 4 and _is_in_settings(match)


def _is_in_settings(match: Match) -> bool:
    """A lone word is a value only where no program would have it: in a URL, YAML or INI."""
    ahead, start = before(match, 40), match.start()
    if re.search(rb"[?&;]\w+=$", ahead):
        return True
    if after(match, 3).lstrip(b" \r")[:1] not in (b"", b'"', b"#"):
        return False
    if match["sign"].startswith(b":") or not ahead.endswith(b" "):
        return b"=" not in match["sign"][1:] and not (b"_" in match["it"] and ahead.endswith(b"="))
    section = re.search(
        rb"(?:^|[\n\"])\[[\w .:-]+\]\r?\n", match.string[max(0, start - 300) : start]
    )
    return bool(section) or match["it"].istitle()


def _is_bare_secret(match: Match) -> bool:
    value = match["it"]
    if not is_value(value) or match["sign"].endswith(b"==") or b"(" in value:
        return False
    code = _EXPRESSION.fullmatch(value)
    if code and (code["call"] or (code["member"] and len(code["member"]) < 20 and value.islower())):
        return False
    if _is_in_environment(match):
        is_name = re.fullmatch(rb"[A-Z_]+|\d+", value)
        return is_keylike(value) or (_is_setting(match) and len(value) > 5 and not is_name)
    return is_keylike(value) and not (code and len(value) < 12)


def _rule(kind: str, value: str, accepts: Callable[[Match], bool]) -> Rule:
    def is_of_this_kind(match: Match) -> bool:
        return bool(match["password"]) == (kind == "password") and accepts(match)

    return Rule(kind, _TRIGGER, NAME + _SIGN + value, is_of_this_kind, more_lines=value == _QUOTED)


RULES = [
    _rule("password", _QUOTED, _is_quoted_password),
    _rule("password", _BARE, _is_bare_password),
    _rule("secret", _QUOTED, _is_quoted_secret),
    _rule("secret", _BARE, _is_bare_secret),
]
