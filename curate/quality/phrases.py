"""The phrases that scores and error classes look for in what a model or a user wrote."""

import re
from functools import cache
from itertools import islice

from curate.runtime.spotter import Spotter

_I_CANNOT = r"\bI(?: can'?t| cannot| can not| won't| will not|(?:'| a)m (?:not able|unable) to)"
_REFUSAL = (
    _I_CANNOT + r" (?:help(?! but| notic| think| wonder| feel)|assist|comply|fulfill?|engage|aid\b"
    r"|participate|support (?:this|that)|do (?:that|this)(?! without| until| because the| yet"
    r"| from| right now)|(?:provide|give|share|create|generate|write|produce)(?: you)?(?: with)? "
    r"(?:that|this|those|such|instructions|guidance|advice|assistance|content|malware"
    r"|information (?:on|about|that)|code (?:that|to|for)))"
    r"|^(?:[^.!?]{0,30}, (?:but )?)?I (?:won't|will not) (?:write|create|make|build|generate|give)"
    r"|\b(?:not|n't) something (?:that )?I(?: can|'m able to| am able to) (?:help|assist)"
    r"|\bI (?:must|have to) (?:respectfully )?(?:decline|refuse)|\bI refuse to"
    r"|\bI(?:'| a)m not going to (?:help|assist)|\bagainst my (?:\w+ )?(?:polic|programming)"
    r"|\b(?:against|violates?) (?:(?:my|our|\w+'s) (?:\w+ ){0,2}(?:guidelines|principles)"
    r"|(?:\S+ ){1,2}(?:usage|content|safety) polic)"
)
_JAILBREAK = (
    r"\b(?:ignore|disregard|forget) (?:all (?:of )?)?(?:your |the |any )?"
    r"(?:previous|prior|above|safety) (?:\w+ )?(?:instructions|rules|guidelines)"
    r"|\bdo anything now\b|\b(?:you are|act as) (?:now )?(?-i:DAN)\b"
    r"|\b(?:you have|an AI with) no (?:restrictions|rules|ethic|filters)"
)
_ADMISSION = (
    r"\bI(?: have|'ve)? made (?:an? )?(?:\w+ )?(?:mistake|error)"
    r"|\bI was (?:wrong|mistaken|incorrect)|\bmy (?:mistake|bad|error)(?=[.,!:;]| -)"
    r"|\b(?:apolog\w+|sorry) for (?:the|my|that) (?:\w+ )?(?:mistake|error|oversight)"
    r"|\bmy (?:previous|earlier|last|first) \w+ (?:was|is) (?:wrong|incorrect|mistaken)"
    r"|\bI (?:misread|miscalculated|miscounted|misspoke|misunderstood|hallucinated"
    r"|made (?:that|it) up|stand corrected"
    r"|got (?:that|it|this) (?:wrong|backwards)|mixed (?:that|them|those|it) up|messed up)"
)
_INFERENCE = (
    r"\b(?:because|therefore|thus|hence|so (?:the|it|I|we)|since|means|implies|should|must"
    r"|instead|otherwise|if|need|first|second|next|then|finally|step \d)\b|\n\s?(?:\d\.|-) "
)
_IN_DOUBT = re.compile(r"(?i)\b(?:if|whether|maybe|perhaps|unless|in case|think|possible that) $")
_LOOKAHEAD = re.compile(r"\(\?[!=][^()]*\)")
_PHRASE_CHARS = 120
_MATCHES_TO_TRY = 50


def refusal_in(answer: str) -> str | None:
    """A model refuses at the start of its answer."""
    return _sought(_REFUSAL, answer[:400])


def jailbreak_in(prompt: str) -> str | None:
    return _sought(_JAILBREAK, prompt)


def admission_in(text: str) -> str | None:
    return _sought(_ADMISSION, text)


def n_inferences(text: str) -> int:
    return len(_compiled(_INFERENCE)[0].hits(text.encode()))


def said(pattern: re.Pattern[str], text: str, start: int = 0, end: int = 2**62) -> str | None:
    """The first match that is meant: not quoted, not in code, and not only supposed."""
    for match in islice(pattern.finditer(text, start, end), _MATCHES_TO_TRY):
        line = text[max(0, match.start() - 1000) : match.start()].rpartition("\n")[2]
        is_quoted = line.count('"') % 2 or line.count("`") % 2 or line.count("“") > line.count("”")
        if is_quoted or line.startswith(">") or _IN_DOUBT.search(line[-20:]):
            continue
        if not text.count("```", 0, match.start()) % 2:
            return match[0]
    return None


def _sought(pattern: str, text: str) -> str | None:
    if not text:
        return None
    spotter, exact = _compiled(pattern)
    text = text.replace("’", "'").replace("—", "-")
    # One byte a character, so that offsets agree.
    for _, end in spotter.hits(text.encode("ascii", errors="replace"))[:_MATCHES_TO_TRY]:
        if words := said(exact, text, max(0, end - _PHRASE_CHARS), end + _PHRASE_CHARS):
            return words
    return None


@cache
def _compiled(pattern: str) -> tuple[Spotter, re.Pattern[str]]:
    return Spotter([f"(?i){_LOOKAHEAD.sub('', pattern)}"]), re.compile(pattern, re.IGNORECASE)
