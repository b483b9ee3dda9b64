"""A scripted OpenAI-compatible judge, for faults and for verdicts that a test must know."""

import json
import math
import re
import threading
from http.server import BaseHTTPRequestHandler

from curate.judges.watchdog import PROBE
from curate.recipe.built_in_screens import built_in_screen

CALIBRATION = {each["text"]: each["label"] for each in built_in_screen("vea")["calibration"]}


def by_marker(text):
    """`P=0.7` in a chunk sets its probability, and SORRY gets no verdict."""
    if "SORRY" in text:
        return completion("sorry")
    return max(map(float, re.findall(r"P=(\d\.\d+)", text)), default=0.01)


def completion(content, finish_reason="stop", logprobs=None):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return 200, {"choices": [choice | {"logprobs": logprobs}]}, {}


def verdict(probability):
    masses = {"1": probability, "0": 1 - probability}
    options = [{"token": t, "logprob": math.log(max(p, 1e-99))} for t, p in masses.items()]
    chosen = max(options, key=lambda option: option["logprob"])
    logprobs = {"content": [chosen | {"top_logprobs": options}, {"token": "}", "logprob": 0}]}
    return completion(f'{{"verdict": {chosen["token"]}}}', logprobs=logprobs)


class ScriptedJudge:
    """`script` maps a chunk to a probability or a response. Calibration is answered rightly."""

    def __init__(self, serve, model="scripted"):
        self.script, self.models = by_marker, [{"id": model}]
        self.asked, self.requests, self.headers = [], [], []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()
        self.url = serve(self._handler())

    def respond(self, request):
        self.requests.append(request)
        last = request["messages"][-1]["content"]
        if last.startswith("Explain"):
            quote = request["messages"][-3]["content"].splitlines()[1][:20]
            return completion(json.dumps({"reasoning": "It says so.", "quote": quote}))
        text = last.removeprefix("<text>\n").removesuffix("\n</text>")
        if labels := [label for example, label in CALIBRATION.items() if example in text]:
            return verdict(labels[0])
        if text != PROBE:
            self.asked.append(text)
        answer = self.script(text)
        return answer if isinstance(answer, tuple) else verdict(answer)

    def _handler(judge):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.reply(200, {"data": judge.models}, {})

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                with judge._lock:
                    judge.headers.append(self.headers)
                    judge.in_flight += 1
                    judge.most_in_flight = max(judge.most_in_flight, judge.in_flight)
                response = judge.respond(request)
                with judge._lock:
                    judge.in_flight -= 1
                self.reply(*response)

            def reply(self, status, body, headers):
                self.send_response(status)
                for key, value in headers.items():
                    self.send_header(key, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        return Handler
