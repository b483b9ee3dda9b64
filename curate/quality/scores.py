"""Six scores from 0 to 1, and their weighted mean. docs/traces.md says what each looks at."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from curate.conversation import Message
from curate.quality import WEIGHTS, phrases
from curate.quality.results import Failure
from curate.sources.dialects.turns import UNPARSED, Turns
from curate.words import words_of

_MIN_TOKENS, _MAX_TOKENS = 256, 32_768
_CHARS_PER_TOKEN = 3.5
# Words that fit any subject. Filler is made of them.
_EMPTY_WORDS = frozenset(
    words_of(
        """a about actually after again all also an analysis analyze and answer any approach are as
        at be because before but by can carefully check conclude conclusion consider considering
        could deeply do does each finally first follows for from further good had has have he hence
        here hmm how however i if implies in indeed is it its just let ll m may me means more must
        my need next no not now of ok okay on one or other our please problem question re reason
        reasoning result s second see she should since so solution some step steps sure t task than
        that the their them then there therefore these they thing things think thinking third this
        thought through thus to up us user ve verify very wait want was way we well were what when
        which who why will with would yes you your"""
    )
)
_SUBSTANTIAL_WORDS = 8
_STEM_BYTES = 5
# A long session is judged by its start, and a long text too.
_SAMPLE_MESSAGES, _SAMPLE_CHARS = 24, 1500


def dimensions(
    messages: Sequence[Message], turns: Turns, failures: Sequence[Failure]
) -> dict[str, float]:
    replies = [message for message in messages if message.role == "assistant"]
    if not replies:
        return dict.fromkeys(WEIGHTS, 0.0)
    first_reply = messages.index(replies[0])
    depth, relevance = _substance(messages[: first_reply + _SAMPLE_MESSAGES])
    variety = _variety(replies)
    return {
        "reasoning": depth * variety,
        "structure": _structure(messages, replies, turns),
        "tool_calls": _tool_calls(messages, turns, failures),
        "coherence": _order(messages) / 2 + relevance * variety / 2,
        "length": _length(messages, variety),
        "refusals": _mean([not phrases.refusal_in(reply.content) for reply in replies]),
    }


def weighted(scores: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * score for name, score in scores.items())


def _subject(text: str) -> set[bytes]:
    """The stems of the words that say what a text is about, going by its start."""
    return {word[:_STEM_BYTES] for word in set(words_of(text[:_SAMPLE_CHARS])) - _EMPTY_WORDS}


def _substance(messages: Sequence[Message]) -> tuple[float, float]:
    """How deep the reasoning goes, and how far replies take up what came before them."""
    known: set[bytes] = set()
    thought: set[bytes] = set()
    grounded, taken_up, substantial = [], [], []
    n_cues = 0
    for message in messages:
        if message.role != "assistant":
            known |= _subject(message.content) if message.role != "system" else set()
            continue
        trace = message.reasoning_content or ""
        said = _subject(
            " ".join([message.content, *(c.function.arguments for c in message.tool_calls or ())])
        )
        if trace:
            about = _subject(trace)
            thought |= about
            grounded.append(min(1, (len(about & known) + len(about & said) / 2) / 2))
            if n_cues < 3:
                n_cues += phrases.n_inferences(trace[:_SAMPLE_CHARS])
            said |= about
        is_brief = len(message.content) < 40 and not trace
        taken_up.append(1 if message.tool_calls or is_brief else min(1, len(said & known) / 2))
        substantial.append(1 if message.tool_calls else min(1, len(said) / _SUBSTANTIAL_WORDS))
        known |= said
    # Steps and inferences count only as far as the reasoning is about the task.
    reasoning = _mean(grounded) * (0.5 + 0.3 * min(1, len(thought) / 15) + 0.2 * min(1, n_cues / 3))
    return 0.7 * reasoning + 0.3 * _mean(substantial) * _mean(taken_up), _mean(taken_up)


def _variety(replies: Sequence[Message]) -> float:
    """1 for ordinary text, and near 0 for text that says one thing over and over."""
    texts = (f"{reply.reasoning_content or ''} {reply.content}" for reply in replies)
    words = words_of(max(texts, key=len)[: 3 * _SAMPLE_CHARS])
    runs = set(zip(words, words[1:], words[2:], strict=False))
    return min(1, len(runs) / (0.6 * (len(words) - 2))) if len(words) > 2 else 1


def _structure(messages: Sequence[Message], replies: Sequence[Message], turns: Turns) -> float:
    is_filled = (m.role == "tool" or bool(m.content.strip() or m.tool_calls) for m in messages)
    has_prompt = any(message.role == "user" for message in messages)
    ends_in_answer = bool(replies[-1].content.strip()) and not replies[-1].tool_calls
    has_thinking = any(reply.reasoning_content for reply in replies)
    valid = _mean(is_filled) * has_prompt
    return 0.3 * valid + 0.2 * has_thinking + 0.2 * (not turns.tool_problem) + 0.3 * ends_in_answer


def _tool_calls(messages: Sequence[Message], turns: Turns, failures: Sequence[Failure]) -> float:
    calls = [call for message in messages for call in message.tool_calls or ()]
    if not calls:
        return float(not turns.tool_problem)
    parsed = _mean(not call.function.arguments.startswith(f'{{"{UNPARSED}": ') for call in calls)
    n_results = sum(message.role == "tool" for message in messages)
    return (parsed + max(0, min(len(calls), n_results) - len(failures)) / len(calls)) / 2


def _order(messages: Sequence[Message]) -> float:
    def follows(earlier: Message, later: Message) -> bool:
        if later.role == "tool":
            return earlier.role == "tool" or bool(earlier.tool_calls)
        return earlier.role != later.role and not earlier.tool_calls

    return _mean([follows(*pair) for pair in pairwise(messages)])


def _length(messages: Sequence[Message], variety: float) -> float:
    tokens = sum(map(n_chars, messages)) / _CHARS_PER_TOKEN
    # Repetition does not make a trace long enough.
    return min(1, tokens * variety / _MIN_TOKENS, _MAX_TOKENS / max(1, tokens))


def n_chars(message: Message) -> int:
    calls = (call.function for call in message.tool_calls or ())
    in_calls = sum(len(call.name) + len(call.arguments) for call in calls)
    return len(message.content) + len(message.reasoning_content or "") + in_calls


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0.0
