"""A judge behind one or more OpenAI-compatible servers."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec

from curate.conversation import Message
from curate.errors import CurateError
from curate.judges.judge import Answer, Answers, Chunk, Unanswered, Verdict
from curate.judges.question import Question, reply, verbatim
from curate.judges.remote.cluster import Cluster
from curate.judges.remote.http import Busy, Rejected, Server, TimedOut, Unavailable
from curate.judges.remote.models import ServedModel, served_model
from curate.judges.remote.replies import Choice, first_choice, read_verdict
from curate.recipe.judging import JudgeOptions

_VERDICT = {"verdict": {"type": "integer", "enum": [0, 1]}}
_EXPLANATION = {field: {"type": "string", "maxLength": 600} for field in ("reasoning", "quote")}
_QUEUED_PER_THREAD = 16  # keeps the servers busy while verdicts are being stored
_log = logging.getLogger(__name__)


class RemoteJudge:
    def __init__(self, urls: list[str], options: JudgeOptions) -> None:
        self._options = options
        servers = [Server(url, options.timeout_seconds) for url in dict.fromkeys(urls)]
        models = _models_of(servers, options)
        self._servers = list(models)
        self._cluster = Cluster(self._servers, options)
        self._model, *others = dict.fromkeys(models.values())
        self.name = self._model.name
        if others:
            raise CurateError(
                f"the servers hold different models ({self.name} and {others[0].name}, or two "
                "builds of one). Serve the same one on all, under one name and path."
            )

    def identity(self, file_digest: Callable[[Path], str]) -> object:
        return self._model.weights, msgspec.json.encode(
            self._options.request_options, order="sorted"
        )

    def ask(self, question: Question, chunks: Iterable[Chunk]) -> Iterator[Answers]:
        done: SimpleQueue[tuple[str, Answer] | BaseException] = SimpleQueue()
        n_threads = self._options.concurrency * len(self._servers)
        n_open = 0

        def collect() -> Iterator[Answers]:
            nonlocal n_open
            results = [done.get() for _ in range(max(1, done.qsize()))]
            n_open -= len(results)
            yield [result for result in results if isinstance(result, tuple)]
            for result in results:
                if isinstance(result, BaseException):
                    raise result

        # Unlike an executor's, these threads do not hold up an exit while a server hangs.
        with ThreadPool(n_threads) as threads:
            for chunk in chunks:
                threads.apply_async(self._keyed_answer, (question, chunk), {}, done.put, done.put)
                n_open += 1
                if n_open >= _QUEUED_PER_THREAD * n_threads:
                    yield from collect()
            while n_open:
                yield from collect()

    def close(self) -> None:
        self._cluster.close()
        for server in self._servers:
            server.close()

    def _keyed_answer(self, question: Question, chunk: Chunk) -> tuple[str, Answer]:
        key, text = chunk
        try:
            return key, self._answer(question, text)
        except Rejected as error:
            return key, Unanswered(str(error), is_alarming=isinstance(error.__cause__, TimedOut))

    def _answer(self, question: Question, text: str) -> Answer:
        fields = _EXPLANATION | _VERDICT if question.reason_first else _VERDICT
        server, choice = self._complete(question.messages(text), fields)
        answer = read_verdict(choice, self._options.max_output_tokens)
        if answer is None:
            return Unanswered(
                f"the reply holds no verdict: {server.without_key(choice.text)!r:.80}"
            )
        if isinstance(answer, Unanswered):
            return answer
        if not (choice.logprobs and choice.logprobs.content):
            _warn_once(f"{server.url} returns no log-probabilities, so every score is 0 or 1.")
        if not question.reason_first:
            if not question.wants_explanation(answer.probability):
                return answer
            try:
                server, choice = self._complete(question.follow_up(text, reply(1)), _EXPLANATION)
            except Rejected as error:  # the verdict stands without its explanation
                _warn_once(f"An explanation failed ({error}); its verdict is stored without one.")
                return answer
        reasoning, quote = (
            server.without_key(value) if isinstance(value, str) else None
            for value in map(choice.fields().get, _EXPLANATION)
        )
        return Verdict(answer.probability, reasoning, verbatim(quote, text))

    def _complete(self, messages: list[Message], fields: dict[str, Any]) -> tuple[Server, Choice]:
        schema = {
            "type": "object",
            "properties": fields,
            "required": list(fields),
            "additionalProperties": False,
        }
        body = {
            "messages": msgspec.to_builtins(messages),
            "temperature": 0,
            "max_tokens": self._options.max_output_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
            "chat_template_kwargs": {"enable_thinking": False},
            **({"logprobs": True, "top_logprobs": 5} if "verdict" in fields else {}),
            **self._options.request_options,
        }
        body = {key: value for key, value in body.items() if value is not None}
        body["model"] = self._model.id

        def request(server: Server) -> tuple[Server, Choice]:
            response = server.request("chat/completions", body)
            if choice := first_choice(response):
                return server, choice
            raise Rejected("the server's response is no chat completion", 500)

        return self._cluster.call(request)


def _models_of(servers: list[Server], options: JudgeOptions) -> dict[Server, ServedModel]:
    """Of the servers that answer."""

    def ask(server: Server) -> ServedModel | str:
        try:
            with suppress(Busy):  # it is loading its model, or limits the rate
                return served_model(server, options.model)
            return Cluster([server], options).call(lambda _: served_model(server, options.model))
        except (Unavailable, Rejected) as error:
            return f"{server.url} does not answer ({error})"

    with ThreadPool(len(servers)) as threads:
        found = dict(zip(servers, threads.map(ask, servers), strict=True))
    models = {server: model for server, model in found.items() if not isinstance(model, str)}
    silent = "; ".join(cause for cause in found.values() if isinstance(cause, str))
    if not models:
        raise CurateError(f"{silent}. Start the server, or correct the URL.")
    if silent:
        _log.warning(f"{silent}. The other servers take its share.")
    return models


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)
