"""What the peers' programs share. Each imports only what its job needs."""

import json
import sys
from types import SimpleNamespace

import re2

NAMES = ["OpenAI", "ChatGPT", "Claude", "Anthropic", "DeepSeek", "Gemini", "Llama", "Qwen"]
_NAME = re2.compile(rf"(?i)\b(?:{'|'.join(NAMES)})(?:\b|\d)".encode())


def is_wanted(messages):
    """The cheap test comes first."""
    is_dialogue = sum(message["role"] == "user" for message in messages) >= 2
    return is_dialogue and not _NAME.search(prose_of(messages).encode())


def prose_of(messages):
    return "\n".join(t for m in messages for t in (m.get("reasoning_content"), m["content"]) if t)


def renderer(template):
    """What `apply_chat_template` calls, without the time to load a tokenizer's class."""
    from transformers.utils.chat_template_utils import render_jinja_template

    return lambda chats: render_jinja_template(chats, chat_template=template)[0]


def run_job(jobs):
    _, name, settings = sys.argv
    jobs[name](SimpleNamespace(**json.loads(settings)))
