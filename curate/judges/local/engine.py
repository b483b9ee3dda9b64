"""The subprocess's side: verdicts from logits, over a prefix that is read once."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import numpy as np

from curate.judges.judge import Answer, Unanswered, Verdict, out_of_tokens, weigh
from curate.judges.local.llama import Context, Grammar, Logits, Model, Tokens
from curate.judges.local.prompt import render_prompt
from curate.judges.question import Question, defused, verbatim
from curate.runtime.assets import JUDGE

Explains = Callable[[float], bool]

_GRAMMAR = (JUDGE / "explanation.gbnf").read_text(encoding="utf-8")
_QUOTABLE = re.compile(r"\S.{0,299}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,299}", re.MULTILINE)
_VERDICT_KEY = '"verdict":'


class Engine:
    """Answers one question."""

    def __init__(
        self, model: Model, question: Question, slots: int, output_limit: int, threads: int
    ) -> None:
        self._model, self._question, self._output_limit = model, question, output_limit
        prompt = render_prompt(question, model.chat_template(), model.named_tokens())
        prefix = model.opened(model.tokenize(prompt.before_text, special=True))
        self._to_reply = model.tokenize(prompt.before_reply, special=True)
        self._to_explanation = model.tokenize("}" + prompt.before_explanation, special=True)
        self._key = model.tokenize("{" + _VERDICT_KEY)
        # The space before the digit is a token of its own in some vocabularies, and not in others.
        *spaced, self._zero = model.tokenize("{" + _VERDICT_KEY + " 0")
        self._one = model.tokenize("{" + _VERDICT_KEY + " 1")[-1]
        self._space = spaced[len(self._key) :]

        fixed = len(self._to_reply) + len(spaced) + 1 + len(self._to_explanation)
        self._reserve = fixed + self._output_limit
        self._longest_text = model.max_tokens - len(prefix) - self._reserve
        # Enough for full slots of ordinary text, or for one chunk that takes a token for each byte.
        usual, worst = question.max_chars // 3, 4 * question.max_chars + 8
        self._room = max(slots * (usual + self._reserve), worst + self._reserve)
        self._context = Context(model, prefix, slots, self._room, threads)

    def answer(self, texts: list[str], explains: Explains) -> list[Answer]:
        """At most one text for each slot."""
        too_long = Unanswered("the chunk does not fit in the model's context; lower chunk_chars")
        answers: dict[int, Answer] = dict.fromkeys(range(1, len(texts) + 1), too_long)
        by_slot = dict(enumerate(texts, 1))
        for prompts in self._groups(by_slot):
            self._context.reset(list(prompts))
            if self._question.reason_first:
                answers |= self._reason_first(prompts, by_slot)
            else:
                answers |= self._verdict_first(prompts, by_slot, explains)
        return list(answers.values())

    def _groups(self, texts: dict[int, str]) -> Iterator[dict[int, Tokens]]:
        group: dict[int, Tokens] = {}
        used = 0
        for slot, text in texts.items():
            tokens = self._model.tokenize(defused(text))
            if len(tokens) > self._longest_text:
                continue
            if group and used + len(tokens) + self._reserve > self._room:
                yield group
                group, used = {}, 0
            group[slot] = tokens + self._to_reply
            used += len(tokens) + self._reserve
        if group:
            yield group

    def _verdict_first(
        self, prompts: dict[int, Tokens], texts: dict[int, str], explains: Explains
    ) -> dict[int, Answer]:
        to_verdict = {slot: tokens + self._key + self._space for slot, tokens in prompts.items()}
        answers = {slot: self._weigh(row) for slot, row in self._context.feed(to_verdict).items()}
        to_explanation = {
            slot: [self._one, *self._to_explanation]
            for slot, answer in answers.items()
            if isinstance(answer, Verdict) and explains(answer.probability)
        }
        for slot, (written, _) in self._write(to_explanation, texts, end="}").items():
            answers[slot] = _explained(answers[slot], written, texts[slot])
        return answers

    def _reason_first(self, prompts: dict[int, Tokens], texts: dict[int, str]) -> dict[int, Answer]:
        answers: dict[int, Answer] = dict.fromkeys(prompts, out_of_tokens(self._output_limit))
        replies = self._write(prompts, texts, end=f", {_VERDICT_KEY}")
        to_verdict = {slot: [last, *self._space] for slot, (_, last) in replies.items()}
        for slot, logits in self._context.feed(to_verdict).items():
            answers[slot] = _explained(self._weigh(logits), replies[slot][0], texts[slot])
        return answers

    def _weigh(self, logits: Logits) -> Answer:
        with np.errstate(invalid="ignore"):  # a broken model's NaN ends as an unanswered chunk
            weights = np.exp(logits.astype(np.float64) - logits.max())
            zero, one = weights[[self._zero, self._one]] / weights.sum()
        return weigh(float(zero), float(one))

    def _write(
        self, leads: dict[int, Tokens], texts: dict[int, str], end: str
    ) -> dict[int, tuple[dict[str, str], int]]:
        """For each slot that finishes in time: its fields, and its last token, not yet fed."""
        finished = {}
        written = dict.fromkeys(leads, b"")
        with ExitStack() as stack:
            grammars = {
                slot: stack.enter_context(closing(Grammar(self._model, _grammar(texts[slot], end))))
                for slot in leads
            }
            for _ in range(self._output_limit):
                if not leads:
                    break
                logits, leads = self._context.feed(leads), {}
                for slot, row in logits.items():
                    if (token := grammars[slot].choose(row)) is None:
                        continue
                    written[slot] += self._model.piece(token)
                    if fields := _parsed(written[slot], end):
                        finished[slot] = fields, token
                    else:
                        leads[slot] = [token]
        return finished


def _grammar(text: str, end: str) -> str:
    def literal(characters: str) -> str:
        return json.dumps(characters, ensure_ascii=False)

    sentences = dict.fromkeys(_QUOTABLE.findall(defused(text))) or [""]
    # Quoted once as the JSON that the model writes, and once more as a literal of the grammar.
    choices = " | ".join(literal(literal(sentence)) for sentence in sentences)
    return f"{_GRAMMAR}quote ::= {choices}\nend ::= {literal(end)}\n"


def _parsed(written: bytes, end: str) -> dict[str, str] | None:
    if not written.endswith(end.encode()):
        return None
    try:
        return dict(json.loads(written.decode(errors="replace").removesuffix(end) + "}"))
    except ValueError:  # the end's characters, but inside a string
        return None


def _explained(answer: Answer, fields: dict[str, str], text: str) -> Answer:
    if isinstance(answer, Unanswered):
        return answer
    return Verdict(answer.probability, fields["reasoning"], verbatim(fields["quote"], text))
