"""What the strict level adds: social handles and companies."""

import re
from functools import lru_cache

from curate.redaction.rule import Match, Rule, after, before, words

# What follows an @ in programs and their documentation.
_NO_HANDLES = words(
    """abstractmethod after api app apply async author autowired bean before brief cache
    cached_property charset classmethod click component config container contextmanager controller
    coroutine data dataclass decorator default deprecated echo else end entity everyone example
    extend field file final fixture font foreach functools getter handle here if ignore import
    include inject injectable input interface item jit keyframes latest layer link lru_cache main
    master media mention mentions mixin mock module name next note nullable output overload
    override param patch private property public pytest retry return returns router scope see
    service setter since state staticmethod supports tailwind task template test throws todo tool
    total_ordering transactional ts type typedef unique use user username validator value var
    version wraps"""
)
_CODE_WORDS = words(
    """return if unless in declare set select where and or values exec def var let my print puts
    end the an use using not"""
)
_SAYS_DECORATOR = re.compile(rb"(?i)decorat|annotat|directive|at-rule|attribute|variable|\btag\b")
_SOCIAL = re.compile(
    rb"(?i)twitter|instagram|telegram|tiktok|mastodon|discord|handle|follow|\bdm\b"
)
_COMPANY_WORD = r"(?:[A-Z0-9]|\xc3[\x80-\x9e])(?:[\w&'-]|[\xc3-\xc5][\x80-\xbf]|\.(?=\w)){0,40}+"
_NO_NAME = (
    r"(?!(?:The|A|An|At|In|For|From|By|To|With|And|Our|Dear|Contact|Ask|Call|Email|Copyright|I"
    r"|\d[\d-]*),? )"
)
_DEFINED = re.compile(rb"(?:\b(?:def|class|import|function) |\n[ \t]*@(?=\w+[(\r\n]))(\w+)")


@lru_cache(maxsize=1)
def _names_in_code(text: bytes) -> set[bytes]:
    return set(_DEFINED.findall(text))


def _is_handle(match: Match) -> bool:
    name, ahead, behind = match["it"], before(match, 60)[:-1], after(match, 40)
    if name.lower() in _NO_HANDLES or _SAYS_DECORATOR.search(ahead + behind):
        return False
    if _SOCIAL.search(ahead):
        return True
    if re.search(rb"[=;{]", ahead[-12:] + behind[:4]) or (
        re.fullmatch(rb"(?:[A-Z][a-z]+){2,}|[A-Z_]+", name) and not ahead.strip()
    ):
        return False
    if word := re.search(rb"([A-Za-z]+)[,:!.]? \(?$", ahead):
        return word[1].lower() not in _CODE_WORDS and name not in _names_in_code(match.string)
    opens_a_sentence = re.match(rb"[,:]? [a-zA-Z']+ [a-z]+", behind)
    return bool(opens_a_sentence) and not ahead.strip(b' "') and not ahead.startswith(b"  ")


RULES = [
    Rule(
        "handle",
        r"[\s(\"]@[A-Za-z_]\w",
        r"(?<![^\s(\"])@(?P<it>[A-Za-z_]\w{2,29}+(?:-\w+)?+)(?![/(\[{@]|\.\w)",
        _is_handle,
    ),
    Rule(
        "handle",
        r"(?:twitter|x|instagram|facebook|linkedin|tiktok|reddit|youtube)\.com/|t\.me/",
        r"\b(?:(?:twitter|x|instagram|facebook)\.com/|linkedin\.com/in/|(?:tiktok|youtube)\.com/@|"
        r"reddit\.com/u(?:ser)?/|t\.me/)(?P<it>\w[\w.-]{1,60}\w)",
        lambda match: match["it"] not in (b"home", b"search", b"share", b"intent", b"sharer"),
    ),
    Rule(
        "company",
        r" (?:Inc|Ltd|Corp|LLC|GmbH|PLC|plc|INC|LTD)\b",
        rf"(?<![\w\x80-\xff-])(?P<it>(?:{_NO_NAME}{_COMPANY_WORD}(?: &)? "
        rf"){{0,4}}{_NO_NAME}{_COMPANY_WORD},? "
        r"(?:Inc|Ltd|Corp|LLC|GmbH|PLC|plc|INC|LTD))\b(?![(_])",
    ),
]
