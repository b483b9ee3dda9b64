"""User names: in home folders, and where a shell shows them."""

import re

from curate.redaction.rule import Match, Rule, after, before, words

_NOBODY = words(
    """user username you yourname your_name your-name name me shared public default all linuxbrew
    runner ubuntu ec2-user node app root admin administrator guest postgres www-data nobody"""
)
# What follows /home/ or /Users/ in a web application.
_ROUTES = words(
    """about account assets components contact create dashboard delete details edit feed hooks index
    list login logout new page pages privacy profile register search settings static update views"""
)
_IS_A_ROUTE = re.compile(
    rb"(?i)(?:\b(?:get|post|put|patch|delete) |(?:href|to|action)=.|[@}]|"
    rb"(?:push|navigate|redirect|route|\.get|\.post|fetch)\(.)/(?:home|users)/$"
)
_NAME = r"[A-Za-z0-9_\xc3-\xdf\xe3-\xed](?:[\w\x80-\xbf\xc3-\xdf\xe3-\xed-]|\.(?=\w))*+"
_ACCOUNT = r"(?P<it>[a-z][\w.-]{2,31})"
_VARIABLE = r"\b(?:USER|USERNAME|SUDO_USER|LOGNAME)="


def without_domain(name: bytes) -> bytes:
    """Windows calls the folder of a domain's user `anna.CORP` if `anna` is taken."""
    return re.sub(rb"\.[A-Z][A-Z\d-]+(?:\.\d{3})?$", b"", name)


def _is_someone(match: Match) -> bool:
    name = match["it"].lower()
    if name in _NOBODY or name in _ROUTES or re.search(rb"\.(?:html?|php|[jt]sx?)$", name):
        return False
    return after(match, 1) != b"?" and not _IS_A_ROUTE.search(before(match, 30))


RULES = [
    Rule(
        "user",
        r"(?i)[/\\](?:home|users)[/\\]|[/\\]\.hermes[/\\]profiles",
        r"(?:(?:(?<![\w.~\]-])|(?<=/[a-z])|(?<=/var)|(?<=/Data)|(?<=/export)|(?<=-[IL]))"
        r"/(?:home|Users)/|(?i:[a-z]:[/\\]users[/\\])|\.hermes[/\\]profiles[/\\])"
        rf"(?P<it>[A-Z][a-z]+ [A-Z][a-z]+(?=[/\\])|{_NAME})",
        _is_someone,
    ),
    # Claude Code names a project's folder after its path.
    Rule(
        "user",
        "-(?:home|Users)-",
        r"(?:(?<![\w-])|(?<=[A-Z]-))-(?:home|Users)-(?P<it>\w+)",
        _is_someone,
    ),
    Rule("user", r"@[\w.-]+[: ]~", rf"(?<![\w.-]){_ACCOUNT}@[\w.-]{{1,63}}[: ]~", _is_someone),
    Rule(
        "user",
        rf"{_VARIABLE}|uid=\d+\(",
        rf"(?:{_VARIABLE}|\buid=\d+\(){_ACCOUNT}(?=[\s)\"]|$)",
        _is_someone,
    ),
    # The domains that Windows itself names. Any other could be a folder.
    Rule(
        "user",
        r"(?i)(?:(?:desktop|laptop)-\w{7,8}|azuread)\\",
        r"(?<![\w\\/-])(?:(?:DESKTOP|LAPTOP|(?:desktop|laptop)(?=-[a-z]*\d))-\w{7,8}|(?i:azuread))"
        rf"\\(?i:{_ACCOUNT})(?<!\.)",
        _is_someone,
    ),
    Rule("agent_home", r"~/\.hermes", r"~/(?P<it>\.hermes)\b"),
]
